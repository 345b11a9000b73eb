//! One error type: a kind that decides the exit code, a stable code, a message and hints.

use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The answer is no.
    Refused,
    /// Bad usage or bad input.
    Input,
    /// Git or the system failed.
    System,
    Signal(u8),
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: Kind,
    /// Printed in JSON, so part of the public interface.
    pub code: &'static str,
    pub message: String,
    pub hints: Vec<String>,
}

impl Error {
    fn new(kind: Kind, code: &'static str, message: impl Into<String>) -> Self {
        Self { kind, code, message: message.into(), hints: Vec::new() }
    }

    pub fn refused(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Kind::Refused, code, message)
    }

    pub fn input(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Kind::Input, code, message)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::input("usage", message)
    }

    pub fn system(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Kind::System, code, message)
    }

    pub fn signal(number: u8) -> Self {
        Self::new(Kind::Signal(number), "interrupted", format!("interrupted by signal {number}"))
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn exit_code(&self) -> u8 {
        match self.kind {
            Kind::Refused => 1,
            Kind::Input => 2,
            Kind::System => 128,
            Kind::Signal(number) => 128u8.saturating_add(number),
        }
    }
}

/// Turns a library's error into a system failure that says what could not be done.
pub trait Context<T> {
    fn cannot(self, verb: &str, object: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn cannot(self, verb: &str, object: impl Display) -> Result<T> {
        self.map_err(|cause| Error::system("io", format!("cannot {verb} {object}: {cause}")))
    }
}
