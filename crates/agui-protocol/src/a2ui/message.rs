//! Reads the envelope of an agent's message, in every spelling that circulates.

use serde_json::{Map, Value};

use super::{CATALOG_ID, data};
use crate::{Code, Fault, Id, Limits, fault::quote, limits::check_nesting, name::check_id};

const KINDS: [&str; 6] = [
    "createSurface",
    "updateComponents",
    "updateDataModel",
    "deleteSurface",
    "callRendererFunction",
    "agentFunctionResponse",
];
const V0_8_KINDS: [&str; 3] = ["beginRendering", "surfaceUpdate", "dataModelUpdate"];
const MAX_PATH_BYTES: usize = 1_024;

/// One message from an agent, whose envelope is sound.
///
/// ```
/// use agui_protocol::a2ui::Message;
///
/// let old = serde_json::json!({ "beginRendering": { "surfaceId": "main", "root": "root" } });
/// assert!(Message::parse(old).unwrap_err().message.contains("v0.8 is not supported"));
/// ```
#[derive(Clone, Debug)]
pub struct Message {
    pub(crate) version: Version,
    /// The key that it came under, such as `createSurface`.
    pub(crate) kind: &'static str,
    /// The surface that it is about.
    pub(crate) surface: Option<Id>,
    pub(crate) request: Request,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    V0_9,
    V0_9_1,
    /// Drafts wrote `v1.0`, and some of them spelled bindings and calls as v0.9 does.
    Draft,
    V1,
}

#[derive(Clone, Debug)]
pub(crate) enum Request {
    Create { theme: Value, send_data_model: bool, components: Vec<Value>, data: Option<Value> },
    Components(Vec<Value>),
    Data { path: Id, value: Option<Value> },
    Delete,
    CallRenderer { id: Id, function: Value },
    Answer { key: Id, answer: Value },
}

impl Version {
    pub fn name(self) -> &'static str {
        match self {
            Self::V0_9 => "v0.9",
            Self::V0_9_1 => "v0.9.1",
            Self::Draft | Self::V1 => "1.0",
        }
    }

    pub fn is_v1(self) -> bool {
        matches!(self, Self::Draft | Self::V1)
    }

    fn read(message: &Map<String, Value>) -> Result<Self, Fault> {
        let got =
            message.get("version").map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into));
        let spelling = got.as_deref().unwrap_or_default().trim().to_ascii_lowercase();
        let is_v0_8 = V0_8_KINDS.iter().any(|kind| message.contains_key(*kind));
        let fix = r#"write "v0.9" or "1.0""#;
        let problem = match spelling.trim_start_matches('v') {
            number if is_v0_8 || number.starts_with("0.8") => {
                "A2UI v0.8 is not supported; send createSurface, updateComponents and \
                 updateDataModel with the version \"v0.9\" or \"1.0\""
                    .into()
            }
            "0.9" | "0.9.0" => return Ok(Self::V0_9),
            "0.9.1" => return Ok(Self::V0_9_1),
            "1" | "1.0" | "1.0.0" if spelling.starts_with('v') => return Ok(Self::Draft),
            "1" | "1.0" | "1.0.0" => return Ok(Self::V1),
            "" => format!("missing; {fix}"),
            _ => format!("{} is unknown; {fix}", quote(&spelling)),
        };
        Err(Code::Invalid.because(problem).in_field("/version"))
    }
}

impl Message {
    /// Whether a value is meant as a message, even one of a version that is refused.
    pub fn is_meant(value: &Value) -> bool {
        KINDS.iter().chain(&V0_8_KINDS).chain(&["version"]).any(|key| value.get(key).is_some())
    }

    /// Reads a message. Its components are checked when it is applied.
    ///
    /// # Errors
    /// If it is no A2UI message of a supported version. The fault's field is a JSON pointer.
    pub fn parse(message: Value) -> Result<Self, Fault> {
        check_nesting(&message)?;
        let Value::Object(mut message) = message else {
            return Err(Code::Invalid.because("an A2UI message is an object; send one at a time"));
        };
        let version = Version::read(&message)?;
        let known = &KINDS[..if version.is_v1() { 6 } else { 4 }];
        let mut kinds = known.iter().filter_map(|kind| Some((*kind, message.swap_remove(*kind)?)));
        let (Some((kind, Value::Object(map))), None) = (kinds.next(), kinds.next()) else {
            let (version, known) = (version.name(), known.join(", "));
            return Err(Code::Invalid.because(format!(
                "an A2UI {version} message holds exactly one object, under one of: {known}"
            )));
        };
        let mut body = Body { kind, map };
        let (surface, request) = body.request(version)?;
        body.finish()?;
        Ok(Self { version, kind, surface, request })
    }
}

/// The object under a message's kind.
struct Body {
    kind: &'static str,
    map: Map<String, Value>,
}

impl Body {
    fn request(&mut self, version: Version) -> Result<(Option<Id>, Request), Fault> {
        let request = match self.kind {
            "createSurface" => self.create()?,
            "updateComponents" => {
                let components = Some(self.components()?).filter(|list| !list.is_empty());
                Request::Components(
                    components
                        .ok_or_else(|| self.fault("components", "missing; list at least one"))?,
                )
            }
            "updateDataModel" => self.data(version)?,
            "deleteSurface" => Request::Delete,
            "callRendererFunction" => {
                let function = self.take("callFunction", Value::is_object, "an object")?;
                let function =
                    function.ok_or_else(|| self.fault("callFunction", "missing; give the call"))?;
                let surface =
                    self.map.contains_key("surfaceId").then(|| self.id("surfaceId")).transpose()?;
                return Ok((
                    surface,
                    Request::CallRenderer { id: self.id("functionCallId")?, function },
                ));
            }
            _ => return self.answer(),
        };
        Ok((Some(self.id("surfaceId")?), request))
    }

    fn create(&mut self) -> Result<Request, Fault> {
        if let Some(id) = self.take("catalogId", Value::is_string, "a string")? {
            check_catalog(&id).map_err(|problem| self.fault("catalogId", &problem))?;
        }
        self.take("metadata", Value::is_object, "an object")?;
        Ok(Request::Create {
            theme: self.take("theme", Value::is_object, "an object")?.unwrap_or_default(),
            send_data_model: self.take("sendDataModel", Value::is_boolean, "true or false")?
                == Some(true.into()),
            components: self.components()?,
            data: self.take("dataModel", Value::is_object, "an object")?,
        })
    }

    fn components(&mut self) -> Result<Vec<Value>, Fault> {
        Ok(match self.take("components", Value::is_array, "a flat list of components")? {
            Some(Value::Array(components)) => components,
            _ => Vec::new(),
        })
    }

    fn data(&mut self, version: Version) -> Result<Request, Fault> {
        let path = self.take("path", Value::is_string, "a JSON pointer, such as `/user/name`")?;
        let path = data::join("", path.as_ref().and_then(Value::as_str).unwrap_or_default());
        let value = match self.map.swap_remove("value") {
            None if version.is_v1() => {
                return Err(self.fault("value", "missing; give null to delete"));
            }
            value => value.filter(|value| !(version.is_v1() && value.is_null())),
        };
        let levels = path.matches('/').count() + value.as_ref().map_or(0, depth);
        if path.len() > MAX_PATH_BYTES || levels > Limits::NESTING {
            let limits =
                format!("{MAX_PATH_BYTES} bytes, or with its value {} levels", Limits::NESTING);
            return Err(
                self.fault("path", &format!("over the limit of {limits}; flatten the model"))
            );
        }
        Ok(Request::Data { path: path.into(), value })
    }

    fn answer(&mut self) -> Result<(Option<Id>, Request), Fault> {
        let id = self.map.swap_remove("functionCallId").unwrap_or_default();
        let Some((surface, key)) = id.as_str().and_then(super::split_call_id) else {
            return Err(self.fault("functionCallId", "no such call was made; repeat the call's id"));
        };
        // Viewers get the answer, and an error's text is not meant for them.
        let answer = match (
            self.map.swap_remove("value"),
            self.take("error", Value::is_object, "an object")?,
        ) {
            (Some(value), None) => serde_json::json!({ "value": value }),
            (None, Some(_)) => serde_json::json!({ "error": true }),
            _ => return Err(self.fault("value", "give either `value` or `error`")),
        };
        Ok((Some(surface.into()), Request::Answer { key: key.into(), answer }))
    }

    fn id(&mut self, name: &str) -> Result<Id, Fault> {
        let id = self.take(name, Value::is_string, "a string")?;
        let id = id
            .as_ref()
            .and_then(Value::as_str)
            .ok_or_else(|| self.fault(name, "missing; give an id"))?;
        check_id(id, &format!("/{}/{name}", self.kind)).map(|()| id.into())
    }

    /// Models often write `null` for what they leave out.
    fn take(
        &mut self,
        name: &str,
        fits: fn(&Value) -> bool,
        wanted: &str,
    ) -> Result<Option<Value>, Fault> {
        match self.map.swap_remove(name).filter(|value| !value.is_null()) {
            Some(value) if !fits(&value) => {
                Err(self.fault(name, &format!("wrong type; give {wanted}")))
            }
            value => Ok(value),
        }
    }

    /// A misspelt `value` would otherwise delete data.
    fn finish(self) -> Result<(), Fault> {
        let Some(name) = self.map.keys().next() else { return Ok(()) };
        let problem =
            format!("{} is not a field of this message; rename or remove it", quote(name));
        Err(Code::Invalid.because(problem).in_field(format!("/{}", self.kind)))
    }

    fn fault(&self, name: &str, problem: &str) -> Fault {
        Code::Invalid.because(problem).in_field(format!("/{}/{name}", self.kind))
    }
}

/// There is one catalog, which goes by its own id and by every name of those that it includes.
pub(super) fn check_catalog(id: &Value) -> Result<(), String> {
    let id = id.as_str().unwrap_or_default();
    let name = id.to_ascii_lowercase();
    let is_basic = ["basic", "minimal", "standard_catalog", "catalogs/mcp/"]
        .iter()
        .any(|it| name.contains(it));
    if name == CATALOG_ID || (is_basic && !name.contains("v0_8")) {
        return Ok(());
    }
    Err(format!(
        "the catalog {} is unknown; use `{CATALOG_ID}` or the basic catalog of v0.9 or v1.0",
        quote(id)
    ))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
