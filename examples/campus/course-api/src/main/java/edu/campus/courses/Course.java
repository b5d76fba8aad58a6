package edu.campus.courses;

public record Course(
        long id,
        String title,
        String description,
        int credits,
        String room) {
}
