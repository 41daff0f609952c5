//! The questions that a run ends with. They are kept, so an answer works after a restart.

use agui_protocol::{Content, Id, Question, form::Form, push::Change};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Conversation, Step};

const QUESTIONS: &str = "questions";
const CHINESE: &str = "chinese";

/// The ways to ask.
pub(crate) enum Ask {
    /// Approve or Deny. The answer is `{"approved": bool}`.
    Approval { title: String, description: String },
    /// A form made from this JSON Schema.
    Form(Value),
    /// One field, with a title or none. The answer is `{"answer": string}`.
    Text { title: Option<String>, description: Option<String> },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Asked {
    block: Id,
    /// What the translator needs to pass the answer on.
    pub about: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    answers: Vec<Value>,
}

impl Asked {
    /// Nothing if the user moved on instead. Null is an answer like any other.
    pub fn answer(&self) -> Option<&Value> {
        self.answers.first()
    }
}

impl Ask {
    /// Asks for the result of a tool that the agent leaves to its client.
    pub fn for_result(tool: &str, args: &Value) -> Self {
        Self::Text { title: Some(tool.into()), description: Some(args.to_string()) }
    }
}

impl Conversation {
    pub fn ask(&mut self, ask: Ask, about: Value) {
        let form = |schema| Content::Form(Form::new(schema, None).into());
        let content = match ask {
            Ask::Approval { title, description } => {
                Content::Question(Question { title, description, approved: None })
            }
            Ask::Form(schema) => form(schema),
            Ask::Text { title, description } => {
                let title = title.unwrap_or_else(|| self.pick("Your answer", "你的回答").into());
                let mut field = json!({ "type": "string", "title": title, "minLength": 1 });
                description.into_iter().for_each(|text| field["description"] = text.into());
                form(
                    json!({ "type": "object", "properties": { "answer": field }, "required": ["answer"] }),
                )
            }
        };
        let (block, mut questions) = (self.new_id(), self.questions());
        self.change(&block, Change::Replace(content));
        questions.push(Asked { block, about, answers: Vec::new() });
        self.set_note(QUESTIONS, json!(questions));
    }

    /// Notes an answer, and gives how many are still missing, or nothing if `block` asks nothing.
    pub fn answer(&mut self, block: &Id, answer: &Value) -> Option<usize> {
        let mut questions = self.questions();
        questions.iter_mut().find(|asked| asked.block == *block)?.answers = vec![answer.clone()];
        self.set_note(QUESTIONS, json!(questions));
        Some(questions.iter().filter(|asked| asked.answer().is_none()).count())
    }

    /// Gives the questions, and closes those that have no answer.
    pub fn take_questions(&mut self) -> Vec<Asked> {
        let questions = self.questions();
        let open = questions.iter().filter(|asked| asked.answer().is_none());
        self.steps.extend(open.map(|asked| Step::Withdraw(asked.block.clone())));
        self.set_note(QUESTIONS, Value::Null);
        questions
    }

    /// Makes the adapter's own few words follow the language of the user's.
    pub fn follow_language(&mut self, prompt: &str) {
        let is_han = |c| ('\u{4e00}'..='\u{9fff}').contains(&c);
        self.set_note(CHINESE, json!(prompt.contains(is_han).then_some(true)));
    }

    pub fn pick<T>(&self, english: T, chinese: T) -> T {
        if self.note(CHINESE).is_null() { english } else { chinese }
    }

    fn questions(&self) -> Vec<Asked> {
        Vec::deserialize(self.note(QUESTIONS)).unwrap_or_default()
    }
}
