; What JavaScript spells differently from TypeScript.

(class_declaration (class_heritage (_) @class.base)) @class
(field_definition property: (_) @field.name value: (_)? @field.value) @field
