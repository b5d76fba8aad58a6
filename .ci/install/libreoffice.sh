# shellcheck shell=bash
# A spreadsheet program, to open the workbooks that are written back.
command -v soffice >/dev/null || from_apt libreoffice-calc
