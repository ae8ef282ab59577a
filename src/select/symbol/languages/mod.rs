//! One file for each language.

pub mod go;
pub mod java;
pub mod javascript;
pub mod python;
pub mod rust;
