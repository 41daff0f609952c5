//! Signs cookies and tokens, so that checking one needs no look-up.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Serialize, de::DeserializeOwned};

pub(crate) struct Signer([u8; 32]);

impl Signer {
    pub fn new(key: [u8; 32]) -> Self {
        Self(key)
    }

    pub fn key(&self) -> [u8; 32] {
        self.0
    }

    /// A keyed hash. `purpose` keeps one made for one use from passing in another. Hashes compare
    /// in constant time.
    pub fn hash(&self, purpose: &str, text: &str) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        hasher.update(purpose.as_bytes()).update(&[0]).update(text.as_bytes()).finalize()
    }

    pub fn sign(&self, purpose: &str, claims: &impl Serialize) -> String {
        let claims = BASE64.encode(serde_json::to_vec(claims).unwrap_or_default());
        let signature = BASE64.encode(self.hash(purpose, &claims).as_bytes());
        [claims, signature].join(".")
    }

    pub fn verify<T: DeserializeOwned>(&self, purpose: &str, signed: &str) -> Option<T> {
        let (claims, signature) = signed.split_once('.')?;
        if self.hash(purpose, claims) != BASE64.decode(signature).ok()?[..] {
            return None;
        }
        serde_json::from_slice(&BASE64.decode(claims).ok()?).ok()
    }
}
