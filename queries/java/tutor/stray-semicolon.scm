((if_statement consequence: ";" !alternative) @mistake)

([(for_statement body: ";") (while_statement body: ";") (enhanced_for_statement body: ";")] @mistake
  (#before-block? @mistake))
