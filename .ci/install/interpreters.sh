# shellcheck shell=bash
# The tutor's tests run students' programs.
command -v python3 >/dev/null || from_apt python3
command -v javac >/dev/null || from_apt default-jdk-headless
