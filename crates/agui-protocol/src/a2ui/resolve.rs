//! Works out dynamic values: bindings, and the functions of the basic catalog.

use serde_json::{Map, Value};

use super::{
    Surface, Timestamp,
    coerce::{self, json_number, number_text, object, truth},
    data, number, template,
};
use crate::block::json_bytes;

/// Calls may nest this deep, through templates that the data model supplies too.
const MAX_NESTING: usize = 96;
/// The longest text that a pattern is tried on, in code points.
const MAX_MATCHED: usize = 4_096;
/// What a call costs of a [`Resolver::budget`], besides its result.
const CALL_COST: usize = 256;
/// Likewise for a match, which has to compile its pattern.
const PATTERN_COST: usize = 4_096;

/// What the browser does with its own means, and the server with libraries.
pub trait Platform {
    /// Whether an ECMAScript pattern matches somewhere in `text`, if the pattern is valid.
    fn matches(&self, pattern: &str, text: &str) -> Option<bool>;

    /// Whether the page is in Chinese. Without `Intl`, any other language is written as English.
    fn is_chinese(&self) -> bool {
        false
    }

    /// Formats as `Intl.NumberFormat` does with these options.
    fn format_number(&self, _number: f64, _options: &Value) -> Option<String> {
        None
    }

    /// Formats milliseconds since 1970 as `Intl.DateTimeFormat` does with these options.
    fn format_date(&self, _millis: f64, _options: &Value) -> Option<String> {
        None
    }

    /// The category that `Intl.PluralRules` gives.
    fn plural(&self, _number: f64) -> Option<String> {
        None
    }
}

/// A call of a function that only the agent has.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// What its answer is kept under. Bindings with equal calls share one.
    pub key: String,
    /// The function, as `@call`, and its resolved `args`.
    pub function: Value,
    /// Whether the agent has been asked already.
    pub is_asked: bool,
}

/// Resolves the dynamic values of one component, and records what they depend on.
pub struct Resolver<'a> {
    surface: &'a Surface,
    data: &'a Value,
    item: &'a str,
    platform: &'a dyn Platform,
    /// The paths that were read.
    pub reads: Vec<String>,
    /// The calls that the agent has yet to answer.
    pub calls: Vec<Call>,
    /// Whether anything depends on the agent's answers.
    pub uses_agent: bool,
    /// Set for an action: it tells this press from others, so that the agent is asked afresh.
    pub press: Option<String>,
    /// Roughly the bytes that may still be produced. At 0, everything resolves to nothing.
    pub budget: usize,
    depth: usize,
    /// How many calls of the agent were met, which numbers those of an action.
    calls_met: usize,
    /// Whether this is inside a template, whose calls never go to the agent.
    in_template: bool,
    /// Whether that template came from data, so that the gateway has not checked its patterns.
    is_unchecked: bool,
}

impl<'a> Resolver<'a> {
    /// Resolves against `data`, which is the surface's model with the user's edits. Relative paths
    /// start at `item`.
    pub fn new(
        surface: &'a Surface,
        data: &'a Value,
        item: &'a str,
        platform: &'a dyn Platform,
    ) -> Self {
        Self {
            surface,
            data,
            item,
            platform,
            reads: Vec::new(),
            calls: Vec::new(),
            uses_agent: false,
            press: None,
            budget: 64 << 20,
            depth: 0,
            calls_met: 0,
            in_template: false,
            is_unchecked: false,
        }
    }

    /// The value, which is `null` if data is missing or a function fails.
    pub fn value(&mut self, dynamic: &Value) -> Value {
        self.try_value(dynamic).unwrap_or_default()
    }

    /// The value as text.
    pub fn text(&mut self, dynamic: &Value) -> String {
        coerce::text(self.value(dynamic))
    }

    /// The props of an [extension](super::EXTENSION), without those whose data is missing.
    pub fn props(&mut self, component: &Value) -> Value {
        let mut props = self.value(&component["props"]);
        if let Some(props) = props.as_object_mut() {
            props.retain(|_, prop| !prop.is_null());
        }
        props
    }

    /// The data at a path, which is not copied.
    pub fn read(&mut self, path: &str) -> &'a Value {
        let path = data::join(self.item, path);
        let value = data::get(self.data, &path);
        self.reads.push(path);
        value.unwrap_or(&Value::Null)
    }

    /// The value, unless a function fails or its answer is awaited.
    pub fn try_value(&mut self, dynamic: &Value) -> Option<Value> {
        let value = match dynamic {
            Value::Array(items) => {
                return items.iter().map(|item| self.try_value(item)).collect();
            }
            Value::Object(map) => match (map.get("@path"), map.get("@call")) {
                (Some(Value::String(path)), _) => self.read(path),
                (_, Some(Value::String(name))) => {
                    self.spend(CALL_COST).filter(|()| self.depth < MAX_NESTING)?;
                    self.depth += 1;
                    let result = self.call(name, dynamic);
                    self.depth -= 1;
                    return result;
                }
                _ => return self.members(map),
            },
            literal => literal,
        };
        // Measuring costs as much as copying, so a spent budget must not lead to either.
        self.spend(1)?;
        self.spend(json_bytes(value)).map(|()| value.clone())
    }

    fn members(&mut self, map: &Map<String, Value>) -> Option<Value> {
        let mut resolved = Map::new();
        for (key, member) in map {
            resolved.insert(key.trim_prefix('@').into(), self.try_value(member)?);
        }
        Some(resolved.into())
    }

    fn spend(&mut self, cost: usize) -> Option<()> {
        self.budget = self.budget.saturating_sub(cost);
        (self.budget > 0).then_some(())
    }

    fn call(&mut self, name: &str, call: &Value) -> Option<Value> {
        let args = self.try_value(&call["args"])?;
        let (value, platform) = (&args["value"], self.platform);
        let text = |name: &str| coerce::text(args[name].clone());
        let amount = |name: &str| coerce::number(&args[name]);
        let operands = || args["values"].as_array().filter(|values| values.len() > 1);
        let format_number = |currency: Option<&str>, decimals: Option<f64>| {
            let decimals = amount("decimals").or(decimals).map(|count| (count as usize).min(20));
            let grouping = args["grouping"].is_null() || truth(&args["grouping"]);
            let format = |number| number::format(platform, number, currency, decimals, grouping);
            amount("value").map_or_default(format)
        };
        Some(match name {
            "required" => {
                let is_empty =
                    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
                self.verdict(
                    is_empty.then(|| self.say("This field is required.", "此项为必填项。")),
                )
            }
            "regex" if self.is_unchecked => return None,
            "regex" => {
                self.spend(PATTERN_COST)?;
                let value = text("value");
                let fits = value.chars().count() <= MAX_MATCHED
                    && platform.matches(&text("pattern"), &value)?;
                self.verdict(
                    (!fits)
                        .then(|| self.say("This is not in the expected format.", "格式不正确。")),
                )
            }
            "length" => {
                let length =
                    value.as_array().map_or_else(|| text("value").encode_utf16().count(), Vec::len);
                self.within(length as f64, &args, self.say("The length", "长度"))
            }
            "numeric" => match amount("value") {
                Some(number) => self.within(number, &args, self.say("The value", "数值")),
                None => self.verdict(Some(self.say("Enter a number.", "请输入数字。"))),
            },
            "email" => {
                let problem = || self.say("Enter a valid email address.", "请输入有效的邮箱地址。");
                self.verdict((!is_email(&text("value"))).then(problem))
            }
            "and" => operands()?.iter().all(truth).into(),
            "or" => operands()?.iter().any(truth).into(),
            "not" => (!truth(value)).into(),
            "formatString" => {
                self.interpolate(&text("value"), call["args"]["value"].is_string())?
            }
            "formatNumber" => format_number(None, None).into(),
            "formatCurrency" => {
                format_number(Some(&text("currency").to_ascii_uppercase()), Some(2.0)).into()
            }
            "formatDate" => {
                let pattern =
                    args["format"].as_str().filter(|it| !it.is_empty()).unwrap_or("yyyy-MM-dd");
                let moment = Timestamp::parse(&text("value"));
                moment.map_or_default(|moment| moment.format(pattern, platform)).into()
            }
            "pluralize" => {
                let exact = ["zero", "one", "two"].into_iter().zip([0.0, 1.0, 2.0]);
                let exact = exact
                    .filter(|(_, count)| amount("value") == Some(*count))
                    .map(|(form, _)| form);
                let by_rule = amount("value").and_then(|number| {
                    let is_one = number.abs() == 1.0 && !platform.is_chinese();
                    platform.plural(number).or(is_one.then(|| "one".into()))
                });
                let form = exact.chain(by_rule.as_deref()).find(|form| !args[form].is_null());
                text(form.unwrap_or("other")).into()
            }
            // It gives the address, for the page to open.
            "openUrl" => {
                Some(text("url")).filter(|url| self.press.is_some() && is_link(url))?.into()
            }
            "@index" => {
                let index = data::index(self.item.rsplit('/').next()?)?;
                json_number(index as f64 + amount("offset").unwrap_or(0.0))
            }
            _ => return self.ask_agent(name, args),
        })
    }

    fn interpolate(&mut self, template: &str, is_literal: bool) -> Option<Value> {
        let parts = template::parse(template).ok()?;
        let outside = (self.in_template, self.is_unchecked);
        (self.in_template, self.is_unchecked) = (true, self.is_unchecked || !is_literal);
        let text: String = parts.iter().map(|part| self.text(part)).collect();
        (self.in_template, self.is_unchecked) = outside;
        Some(text.into())
    }

    fn ask_agent(&mut self, name: &str, args: Value) -> Option<Value> {
        if self.in_template || !self.surface.is_v1() {
            return None;
        }
        let function = object([("@call", name.into()), ("args", args)]);
        (self.uses_agent, self.calls_met) = (true, self.calls_met + 1);
        // Every viewer sees the keys, so that of an action tells nothing of what was typed.
        let key = match &self.press {
            Some(press) => [press, "-", &self.calls_met.to_string()].concat(),
            None => data::fingerprint(0, &function.to_string()).to_string(),
        };
        let answer = self.surface.answers().get(&key);
        if let Some(value) = answer.and_then(|answer| answer.get("value")) {
            return self.spend(json_bytes(value)).map(|()| value.clone());
        }
        if answer.is_none_or(|answer| answer["error"].is_null()) {
            self.calls.push(Call { key, function, is_asked: answer.is_some() });
        }
        None
    }

    fn within(&self, number: f64, args: &Value, subject: String) -> Value {
        let bound = |name: &str| coerce::number(&args[name]);
        let broken = match (bound("min"), bound("max")) {
            (Some(min), _) if number < min => {
                Some((self.say(" must be at least ", "不能小于 "), min))
            }
            (_, Some(max)) if number > max => {
                Some((self.say(" must be at most ", "不能大于 "), max))
            }
            _ => None,
        };
        self.verdict(
            broken
                .map(|(rule, bound)| subject + &rule + &number_text(bound) + &self.say(".", "。")),
        )
    }

    /// A check gives a boolean before v1.0, and a result with a message from then on.
    fn verdict(&self, problem: Option<String>) -> Value {
        match problem {
            _ if !self.surface.is_v1() => problem.is_none().into(),
            Some(message) => object([("valid", false.into()), ("message", message.into())]),
            None => object([("valid", true.into())]),
        }
    }

    fn say(&self, english: &str, chinese: &str) -> String {
        if self.platform.is_chinese() { chinese } else { english }.into()
    }
}

fn is_email(text: &str) -> bool {
    let made_of = |part: &str, signs: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    let parts = text.split_once('@').and_then(|(user, host)| Some((user, host.rsplit_once('.')?)));
    parts.is_some_and(|(user, (domain, top))| {
        let is_top_level = top.len() > 1 && top.bytes().all(|byte| byte.is_ascii_alphabetic());
        made_of(user, "._%+-") && made_of(domain, ".-") && is_top_level
    })
}

/// Whether opening the address runs no script.
pub(super) fn is_link(url: &str) -> bool {
    let starts =
        |start: &&str| url.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    ["https://", "http://", "mailto:", "tel:", "/"].iter().any(starts)
}
