//! The grammars, and the files that each one reads.

use precedent_base::RelPath;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    Java,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Kotlin,
    Go,
    CSharp,
}

impl Language {
    pub const ALL: [Self; 8] = [
        Self::Java,
        Self::Python,
        Self::JavaScript,
        Self::TypeScript,
        Self::Tsx,
        Self::Kotlin,
        Self::Go,
        Self::CSharp,
    ];

    pub fn of(path: &RelPath) -> Option<Self> {
        Some(match path.extension().to_ascii_lowercase().as_str() {
            "java" => Self::Java,
            "py" | "pyw" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "kt" => Self::Kotlin,
            "go" => Self::Go,
            "cs" => Self::CSharp,
            _ => return None,
        })
    }

    /// For a buffer that has no file name yet.
    pub fn from_editor_id(id: &str) -> Option<Self> {
        Some(match id {
            "java" => Self::Java,
            "python" => Self::Python,
            "javascript" | "javascriptreact" => Self::JavaScript,
            "typescript" => Self::TypeScript,
            "typescriptreact" => Self::Tsx,
            "kotlin" => Self::Kotlin,
            "go" => Self::Go,
            "csharp" | "cs" => Self::CSharp,
            _ => return None,
        })
    }

    pub fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Kotlin => tree_sitter_kotlin_sg::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
        }
        .into()
    }
}
