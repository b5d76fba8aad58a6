; JSX. An element is a call of its component with its attributes as one object.

(jsx_opening_element name: (_) @element.name) @element
(jsx_self_closing_element name: (_) @element.name) @element
(jsx_attribute . (property_identifier) @pair.name . (_) @pair.value) @pair
(jsx_opening_element attribute: (jsx_expression (spread_element (_) @spread.value)) @spread)
(jsx_self_closing_element attribute: (jsx_expression (spread_element (_) @spread.value)) @spread)
(jsx_closing_element) @null

; A bare `&` in text is valid, but the grammar takes it for a broken entity.
(jsx_element (ERROR) @prose (#match? @prose "^&[^<{]*$"))
