//! The words that a push may use, in any letter case. The parser and the JSON Schema share them.

use crate::ToolStatus;

pub const TYPES: &[&str] = &["data", "end", "error", "heartbeat", "init"];
pub const KINDS: &[&str] =
    &["slot", "text", "reasoning", "tool", "agui", "a2ui", "permission", "log"];
pub const OPS: &[&str] = &["append", "replace", "insert", "delete"];
pub const ACTIONS: &[&str] = &["mount", "update", "unmount"];
pub const IMAGES: &[&str] = &["image/png", "image/jpeg", "image/webp", "image/gif", "image/avif"];

/// Agent SDKs each have their own words for these. A `-` may stand for a `_`.
pub const STATUSES: &[(ToolStatus, &[&str])] = &[
    (ToolStatus::Pending, &["pending", "queued"]),
    (ToolStatus::Running, &["running", "start", "started", "calling", "in_progress"]),
    (
        ToolStatus::Done,
        &["done", "ok", "end", "finished", "success", "succeeded", "complete", "completed"],
    ),
    (ToolStatus::Failed, &["failed", "failure", "error"]),
    (ToolStatus::Stopped, &["stopped", "cancelled", "canceled"]),
];
