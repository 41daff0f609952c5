//! Names of slots, blocks, runs and agents.

use std::{
    fmt,
    str::FromStr,
    sync::{Arc, LazyLock},
};

use serde::{Deserialize, Serialize};

use crate::{Code, Fault, fault::quote};

/// The id of a block, a run or a producer, or the domain of an agent.
pub type Id = Arc<str>;

/// The agent that a prompt or a frame belongs to when it names none.
pub const DEFAULT_AGENT: &str = "chat";

/// The domain of the gateway's own slots.
const RESERVED_DOMAIN: &str = "agui";
const MAX_NAME_BYTES: usize = 256;

/// A named place on a page: `domain:type:id`.
///
/// ```
/// use agui_protocol::SlotName;
///
/// let name: SlotName = "finance:summary:三季度".parse()?;
/// assert_eq!(name.domain(), "finance");
/// assert!("finance::q3".parse::<SlotName>().is_err());
/// assert_eq!(SlotName::transcript("finance")?.as_str(), "finance:transcript:main");
/// # Ok::<(), agui_protocol::Fault>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SlotName(Arc<str>);

impl SlotName {
    /// The control slot. It holds each agent's latest run, and every reader gets it.
    pub fn runs() -> Self {
        Self([RESERVED_DOMAIN, ":runs:main"].concat().into())
    }

    /// [`SlotName::runs`], for a gateway, which asks at each write and for each reader.
    pub(crate) fn control() -> &'static Self {
        static RUNS: LazyLock<SlotName> = LazyLock::new(SlotName::runs);
        &RUNS
    }

    /// The slot for an agent's prompts, and for its frames that name no slot.
    ///
    /// # Errors
    /// If `agent` cannot be the domain of an agent.
    pub fn transcript(agent: &str) -> Result<Self, Fault> {
        let name = [agent, ":transcript:main"].concat().parse::<Self>().ok();
        name.filter(|name| !name.is_reserved()).ok_or_else(|| {
            let fix = "use one word with no colon, such as `chat`, but not `agui`";
            Code::Invalid.because(format!("{} cannot name an agent; {fix}", quote(agent)))
        })
    }

    /// The first part, which decides who may write to the slot.
    pub fn domain(&self) -> &str {
        &self.0[..self.0.bytes().position(|byte| byte == b':').unwrap_or(0)]
    }

    /// Whether only the gateway writes to the slot.
    pub fn is_reserved(&self) -> bool {
        self.domain() == RESERVED_DOMAIN
    }

    /// The whole name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for SlotName {
    type Err = Fault;

    fn from_str(name: &str) -> Result<Self, Fault> {
        let problem = if name.len() > MAX_NAME_BYTES {
            "it is over 256 bytes long"
        } else if name.split(':').count() != 3 {
            "it does not have three parts"
        } else if name.split(':').any(str::is_empty) {
            "a part is empty"
        } else if name.contains(|c: char| c.is_whitespace() || c.is_control()) {
            "it holds a space or a control character"
        } else {
            return Ok(Self(name.into()));
        };
        let fix = "write `domain:type:id`, such as `finance:summary:q3`";
        Err(Code::Invalid.because(format!("{} is not a slot name: {problem}; {fix}", quote(name))))
    }
}

impl TryFrom<String> for SlotName {
    type Error = Fault;

    fn try_from(name: String) -> Result<Self, Fault> {
        name.parse()
    }
}

impl fmt::Display for SlotName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Checks an id or a key that came from outside.
pub(crate) fn check_id(id: &str, field: &str) -> Result<(), Fault> {
    if (1..=MAX_NAME_BYTES).contains(&id.len()) && !id.contains(char::is_control) {
        return Ok(());
    }
    let fix = "use 1 to 256 bytes with no control character";
    Err(Code::Invalid.because(format!("{} cannot be an id; {fix}", quote(id))).in_field(field))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_name_is_refused_with_its_cause() {
        let long = format!("a:b:{}", "长".repeat(100));
        for (name, cause) in [
            ("summary", "three parts"),
            ("a:b:c:d", "three parts"),
            ("a：b：c", "three parts"),
            (":b:c", "empty"),
            ("a:b:", "empty"),
            ("a: :c", "space"),
            ("a:b:c\n", "control"),
            (&long, "256 bytes"),
        ] {
            let message = name.parse::<SlotName>().unwrap_err().message;
            assert!(message.contains(cause) && message.contains("domain:type:id"), "{message}");
        }
    }

    #[test]
    fn no_agent_can_take_the_gateways_domain() {
        assert!(SlotName::transcript("agui").is_err());
        assert_eq!(SlotName::transcript("chat").unwrap().as_str(), "chat:transcript:main");
    }
}
