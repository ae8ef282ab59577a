//! The languages that `--symbol` reads, chosen by the file's name.

use super::languages::{go, java, javascript, python, rust};
use super::variables::Rules;
use crate::filetype::{self, FileType};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match FileType::of(path).language? {
            filetype::Language::Rust => Self::Rust,
            filetype::Language::Python => Self::Python,
            filetype::Language::JavaScript => Self::JavaScript,
            filetype::Language::TypeScript => Self::TypeScript,
            filetype::Language::Tsx => Self::Tsx,
            filetype::Language::Go => Self::Go,
            filetype::Language::Java => Self::Java,
            _ => return None,
        })
    }

    pub fn grammar(self) -> tree_sitter::Language {
        tree_sitter::Language::new(match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
        })
    }

    pub fn variables(self) -> &'static Rules {
        match self {
            Self::Rust => &rust::VARIABLES,
            Self::Python => &python::VARIABLES,
            Self::JavaScript | Self::TypeScript | Self::Tsx => &javascript::VARIABLES,
            Self::Go => &go::VARIABLES,
            Self::Java => &java::VARIABLES,
        }
    }

    pub fn is_script(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }
}
