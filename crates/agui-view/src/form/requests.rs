//! What the page's script asks of a form, through `<agui-form>`.

use serde_json::Value;

use super::{
    FormWidget,
    check::same,
    env::{Env, only, set},
    review::Review,
    state::State,
};
use crate::widget::{Context, Effect};

impl FormWidget {
    /// The reply to `read` is the detail of a [`Effect::Raise`], which is not meant to be raised.
    pub(super) fn request(
        &mut self,
        name: &str,
        data: &Value,
        env: &Env<'_>,
        cx: &Context<'_>,
    ) -> Vec<Effect> {
        let (value, is_valid) = self.state.verdict(env);
        let is_repeat = name == "value" && {
            let last = self.requested.replace(data.clone());
            last.as_ref().or(self.state.given.as_ref()) == Some(data)
        };
        match name {
            "read" => {
                let mut detail = only("json", value.to_string().into());
                if !is_valid {
                    set(&mut detail, "errors", Review::of(&self.state.root, env).errors);
                }
                return vec![Effect::Raise { name: "", detail }];
            }
            _ if !cx.block.state.is_open() => {}
            "submit" => return self.submit(env, cx),
            "report" => drop(self.state.conclude(env)),
            "errors" => self.state.renew(data, env, None),
            // A framework gives the same value again, or the one that it has just heard of.
            "value" if same(data, &value) || is_repeat => {}
            _ => {
                self.state = State::default();
                self.state.given = Some(data.clone()).filter(|data| !data.is_null());
                self.state.renew(&Value::Null, env, None);
            }
        }
        Vec::new()
    }
}
