//! Asks the user for a value, with a form.

use std::{marker::PhantomData, mem, sync::Arc};

use agui_protocol::{Code, Content, Fault, Id, form::Form, push::Change};
use futures_util::{FutureExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::{SlotHandle, Ui};

/// A form that asks for a `T`. Await it, or call [`answer`](Self::answer) to be able to reject.
///
/// ```
/// # use agui_test::{Chat, RunStatus};
/// # use serde_json::json;
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Account {
///     #[schemars(title = "User name", length(min = 2))]
///     name: String,
/// }
///
/// # #[tokio::main] async fn main() {
/// let mut chat = Chat::running(async |ui| {
///     let mut form = ui.ask::<Account>().initial(json!({ "name": "guest" }));
///     while form.answer().await?.name == "admin" {
///         form.reject("/name", "That name is taken.");
///     }
///     Ok(())
/// })
/// .await;
/// chat.answer(json!({ "name": "admin" })).await.unwrap();
/// chat.answer(json!({ "name": "lin" })).await.unwrap();
/// assert_eq!(chat.end().await, RunStatus::Completed);
/// # }
/// ```
///
/// If the server restarts meanwhile, the form stays open and its answer goes to
/// [`Agent::event`](crate::Agent::event). Name its [block](SlotHandle::block) to know it there.
#[must_use = "a form shows only once it is awaited"]
pub struct Ask<T> {
    block: SlotHandle,
    form: Form,
    is_shown: bool,
    errors: Vec<(String, String)>,
    answer: PhantomData<fn() -> T>,
}

impl Ui {
    /// Shows the form for a type in the transcript. See [`Ask`].
    pub fn ask<T: JsonSchema + DeserializeOwned>(&self) -> Ask<T> {
        self.transcript().ask()
    }

    /// Shows the form for a JSON Schema in the transcript.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # use serde_json::json;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let size: String = ui.ask_with(json!({ "enum": ["S", "M", "L"] })).await?;
    ///     Ok(ui.markdown(format!("One in **{size}**.")))
    /// })
    /// .await;
    /// chat.answer(json!("M")).await.unwrap();
    /// chat.end().await;
    /// assert!(chat.transcript().ends_with("One in M."));
    /// # }
    /// ```
    pub fn ask_with<T: DeserializeOwned>(&self, schema: Value) -> Ask<T> {
        self.transcript().ask_with(schema)
    }
}

impl SlotHandle {
    /// Shows the form for a type. See [`Ask`].
    pub fn ask<T: JsonSchema + DeserializeOwned>(&self) -> Ask<T> {
        self.ask_with(schemars::schema_for!(T).to_value())
    }

    /// Shows the form for a JSON Schema. `T` may be [`Value`].
    pub fn ask_with<T: DeserializeOwned>(&self, schema: Value) -> Ask<T> {
        let (block, form) = (self.clone(), Form::new(schema, None));
        Ask { block, form, is_shown: false, errors: Vec::new(), answer: PhantomData }
    }

    /// Shows a form without waiting, and gives its block's id. The answer goes to
    /// [`Agent::event`](crate::Agent::event).
    ///
    /// # Errors
    /// If the schema is invalid, with the path and the fix. The run goes on.
    pub fn form(&self, schema: Value, initial: Option<Value>) -> Result<Id, Fault> {
        let change = self.place(Content::Form(Arc::new(Form::new(schema, initial))));
        Ok(self.submit(Ok(change), |_, _| ())?.unwrap_or_default())
    }

    /// The answer that the block's form holds, without its secrets.
    ///
    /// # Errors
    /// If there is none, or it is not a `T`.
    pub fn answer<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        match &self.read()?.pop().map(|block| block.content) {
            Some(Content::Form(form)) if let Some(answer) = &form.answer => parse(answer),
            _ => Err(Code::NotFound.because("no answer is there; name a form that has one")),
        }
    }

    /// Opens the block's form again with the user's values, and a message for each JSON pointer.
    /// The pointer `""` is for the form as a whole.
    ///
    /// # Errors
    /// If there is no such form, or the run has ended.
    pub fn reject(&self, errors: &[(&str, &str)]) -> Result<(), Fault> {
        self.submit(Ok(rejection(errors.iter().copied())), |_, _| ()).map(drop)
    }
}

impl<T: DeserializeOwned> Ask<T> {
    /// Sets the values that the form starts with. They may be incomplete.
    pub fn initial(mut self, values: Value) -> Self {
        self.form.initial = Some(values);
        self
    }

    /// Notes an objection to the field at a JSON pointer, for the next [`answer`](Self::answer).
    pub fn reject(&mut self, pointer: &str, message: &str) {
        self.errors.push((pointer.into(), message.into()));
    }

    /// Shows the form, or opens it again with the objections, and waits for a valid answer.
    ///
    /// # Errors
    /// If the schema is invalid, or if the form is removed or the run ends before it is answered.
    pub async fn answer(&mut self) -> Result<T, Fault> {
        loop {
            let errors = mem::take(&mut self.errors);
            let change = if self.is_shown {
                rejection(errors.iter().map(|(pointer, message)| (&**pointer, &**message)))
            } else {
                self.block.place(Content::Form(Arc::new(mem::take(&mut self.form))))
            };
            let event = self.block.pose(change).await?;
            (self.block, self.is_shown) = (self.block.clone().block(&event.block_id), true);
            // A type can be stricter than its schema, as an `i32` is.
            match serde_path_to_error::deserialize(&event.data) {
                Ok(answer) => return Ok(answer),
                Err(error) => self.reject(&pointer(error.path()), &objection(error.inner())),
            }
        }
    }
}

impl<T: DeserializeOwned + 'static> IntoFuture for Ask<T> {
    type Output = Result<T, Fault>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(mut self) -> Self::IntoFuture {
        async move { self.answer().await }.boxed()
    }
}

impl super::UserEvent {
    /// Reads a form's answer.
    ///
    /// # Errors
    /// If the data is not a `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        parse(&self.data)
    }
}

fn parse<T: DeserializeOwned>(data: &Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(data).map_err(|error| {
        let field = ["data", &pointer(error.path())].concat();
        Code::Invalid.because(objection(error.inner())).in_field(field)
    })
}

fn rejection<'a>(errors: impl Iterator<Item = (&'a str, &'a str)>) -> Change {
    Change::Append(Content::Form(Arc::new(Form::rejection(errors))))
}

fn pointer(path: &serde_path_to_error::Path) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Seq { index } => format!("/{index}"),
        Segment::Map { key } | Segment::Enum { variant: key } => {
            format!("/{}", key.replace('~', "~0").replace('/', "~1"))
        }
        Segment::Unknown => String::new(),
    };
    path.iter().map(step).collect()
}

/// serde's own messages quote the value, which may be a secret, before what they expected.
fn objection(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(", expected ").map_or(message.clone(), |it| format!("Expected {}.", it.1))
}
