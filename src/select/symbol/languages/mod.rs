//! One file for each language. To add one, write its table, name it here, and give its extensions
//! in `filetype`. What a table says about strings, statements and extents decides digests, which
//! ledgers keep, so that part of a released table must not change.

mod c;
mod csharp;
mod go;
mod hcl;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
mod rust;

use super::syntax::Syntax;
use crate::filetype::Language;

pub const NAMES: &str =
    "C, C++, C#, Go, HCL, Java, JavaScript, Kotlin, PHP, Python, Ruby, Rust and TypeScript";

pub fn syntax(language: Language) -> &'static Syntax {
    match language {
        Language::C => &c::SYNTAX,
        Language::Cpp => &c::CPP,
        Language::CSharp => &csharp::SYNTAX,
        Language::Go => &go::SYNTAX,
        Language::Hcl => &hcl::SYNTAX,
        Language::Java => &java::SYNTAX,
        Language::JavaScript => &javascript::SYNTAX,
        Language::Kotlin => &kotlin::SYNTAX,
        Language::Php => &php::SYNTAX,
        Language::Python => &python::SYNTAX,
        Language::Ruby => &ruby::SYNTAX,
        Language::Rust => &rust::SYNTAX,
        Language::Tsx => &javascript::TSX,
        Language::TypeScript => &javascript::TYPESCRIPT,
    }
}
