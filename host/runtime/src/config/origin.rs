//! A TOML file's path and text, for errors that name a line.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;

use hookwell_agents::hooks::NativeHook;
use hookwell_host::files::{self, FileError};
use hookwell_host::syntax::toml_cause;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::{Error, Result};

/// The format of `config.toml` and of `.hookwell.toml`.
pub const FORMAT: u32 = 1;

#[derive(Default)]
pub struct Origin {
    pub path: PathBuf,
    pub text: String,
}

pub(crate) fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT => Ok(()),
        other => Err(de::Error::custom(format!("this Hookwell reads version {FORMAT}, not {other}"))),
    }
}

impl Origin {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.misread(&error, &(0..0)))
    }

    /// `near` is the place of an error that has none of its own.
    pub fn misread(&self, error: &toml::de::Error, near: &Range<usize>) -> Error {
        let span = error.span().unwrap_or(near.clone());
        self.fault(span.clone(), toml_cause(error.message(), &self.text, span))
    }

    /// An error at a place in the file.
    pub fn fault(&self, span: Range<usize>, cause: impl Display) -> Error {
        FileError::at(&self.path, &self.text, span.start, cause).into()
    }

    /// The file's hooks, each with its place. One that is on and could never run is an error.
    pub fn hooks(&self, listed: &[Spanned<NativeHook>]) -> Result<Vec<NativeHook>> {
        let placed = |listed: &Spanned<NativeHook>| {
            let mut hook = listed.get_ref().clone();
            hook.source = self.place(&listed.span());
            hook.check()
                .map_err(|error| self.fault(listed.span(), format!("this hook cannot run: {}", error.cause)))?;
            Ok(hook)
        };
        listed.iter().map(placed).collect()
    }

    /// The file and the line.
    pub fn place(&self, span: &Range<usize>) -> String {
        format!("{}, line {}", self.path.display(), files::line_at(self.text.as_bytes(), span.start))
    }
}
