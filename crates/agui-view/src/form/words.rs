//! All that a form says. `{}` stands for a limit or a label.

use super::env::Env;

/// Each key, in English and in Chinese.
const WORDS: &[[&str; 3]] = &[
    ["invalid", "This value is not accepted.", "此内容不符合要求。"],
    ["required", "Fill in this field.", "请填写此项。"],
    ["incomplete", "Something here is missing.", "此处还有未填写的内容。"],
    ["partial", "Complete or clear this field.", "请填写完整，或清空此项。"],
    ["enum", "Choose one of the options.", "请选择一项。"],
    ["agree", "Tick this to continue.", "请勾选此项后继续。"],
    ["number", "Enter a number.", "请输入数字。"],
    ["integer", "Enter a whole number.", "请输入整数。"],
    ["minimum", "Enter {} or more.", "不能小于 {}。"],
    ["maximum", "Enter {} or less.", "不能大于 {}。"],
    ["exclusiveMinimum", "Enter more than {}.", "必须大于 {}。"],
    ["exclusiveMaximum", "Enter less than {}.", "必须小于 {}。"],
    ["multipleOf", "Enter a multiple of {}.", "必须是 {} 的倍数。"],
    ["minLength", "Enter at least {} characters.", "请至少输入 {} 个字符。"],
    ["maxLength", "Enter at most {} characters.", "最多可输入 {} 个字符。"],
    ["pattern", "This is not in the expected format.", "格式不正确。"],
    ["email", "Enter an email address.", "请输入邮箱地址。"],
    [
        "uri",
        "Enter a full address, such as https://example.com.",
        "请输入完整网址，如 https://example.com。",
    ],
    ["json", "Enter valid JSON.", "请输入有效的 JSON。"],
    ["minItems", "Give at least {}.", "至少需要 {} 项。"],
    ["maxItems", "Give at most {}.", "最多只能有 {} 项。"],
    ["uniqueItems", "Each entry must be different.", "各项不能重复。"],
    ["failed", "The form was not sent. {}", "表单未能发送。{}"],
    ["refused", "This content does not belong here.", "此内容不符合此处的要求。"],
    ["form", "A form to fill in", "请填写表单"],
    ["submit", "Submit", "提交"],
    ["update", "Update fields", "更新字段"],
    ["submitted", "Submitted", "已提交"],
    ["unanswered", "Not answered", "未回答"],
    ["add", "Add", "添加"],
    ["remove", "Remove {}", "删除{}"],
    ["up", "Move {} up", "上移{}"],
    ["down", "Move {} down", "下移{}"],
    ["key", "Name", "名称"],
    ["value", "Value", "值"],
    ["kind", "Kind", "类型"],
    ["option", "Option {}", "选项 {}"],
    ["type.string", "Text", "文本"],
    ["type.number", "Number", "数字"],
    ["type.integer", "Whole number", "整数"],
    ["type.boolean", "Yes or no", "是或否"],
    ["type.array", "List", "列表"],
];

impl Env<'_> {
    /// The wording for a key. One that has none says that the value is not accepted.
    pub fn say(&self, key: &str, detail: &str) -> String {
        let [key, english, chinese] =
            *WORDS.iter().find(|word| word[0] == key).unwrap_or(&WORDS[0]);
        let own = self.host.message(key);
        let wording = own.as_deref().unwrap_or(self.language.pick(english, chinese));
        let Some((before, after)) = wording.split_once('{') else { return wording.into() };
        [before, detail, after.trim_prefix('}')].concat()
    }
}
