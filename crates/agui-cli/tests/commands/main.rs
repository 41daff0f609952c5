//! `agui check` and `agui replay --text`, run as a user runs them.

#![allow(clippy::unwrap_used, reason = "the helpers fail as the tests do")]

mod bad_input;
mod check;
mod text;

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

#[derive(Debug, PartialEq)]
struct Outcome {
    is_ok: bool,
    out: String,
    err: String,
}

/// Runs a command on a file that it gets as its standard input, and so knows as `-`.
fn agui(args: &[&str], file: impl AsRef<[u8]>) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agui"));
    command.args(args).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, file) = (child.stdin.take().unwrap(), file.as_ref().to_vec());
    std::thread::spawn(move || input.write_all(&file));
    let output = child.wait_with_output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome { is_ok: output.status.success(), out, err }
}

fn check(file: impl AsRef<[u8]>) -> Outcome {
    agui(&["check"], file)
}

fn text(file: impl AsRef<[u8]>) -> Outcome {
    agui(&["replay", "--text"], file)
}

fn fixture(name: &str) -> String {
    fs::read_to_string(format!("tests/files/{name}")).unwrap()
}

fn lines(lines: impl IntoIterator<Item = Value>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}

fn data(payload: Value) -> Value {
    json!({ "type": "data", "payload": payload })
}

fn chunk(seq: u64, text: &str) -> Value {
    let data = json!({ "op": "append", "format": "text/plain", "content": text });
    json!({ "slot": "a:b:c", "seq": seq, "data": data })
}

/// A recording of these payloads, in the slot `a:b:c`.
fn recording(payloads: &[Value]) -> String {
    let header = json!({ "format": "agui-recording", "version": 1, "stream": "s",
        "seq": payloads.len(), "mediaOrigins": [] });
    let frames = payloads.iter().zip(0_u64..).map(|(given, prev)| {
        let mut payload =
            json!({ "kind": "slot", "slot": "a:b:c", "op": "append", "id": "b", "by": "run-1" });
        payload.as_object_mut().unwrap().extend(given.as_object().cloned().unwrap());
        let meta = json!({ "streamId": "s", "seq": prev + 1, "prev": prev, "ts": 0 });
        json!({ "meta": meta, "type": "data", "payload": payload })
    });
    lines([header].into_iter().chain(frames))
}

fn plain(text: &str) -> Value {
    json!({ "format": "text/plain", "content": text })
}
