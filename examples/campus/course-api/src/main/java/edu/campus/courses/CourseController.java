package edu.campus.courses;

import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/courses")
public class CourseController {
    private final List<Course> courses = List.of(
            new Course(1, "Algorithms", "Sorting, searching and graphs.", 6, "B12"),
            new Course(2, "Databases", "Tables, queries and transactions.", 5, "A03"));

    @GetMapping
    public List<Course> all() {
        return courses;
    }

    @GetMapping("/{id}")
    public ResponseEntity<Course> one(@PathVariable long id) {
        return ResponseEntity.of(courses.stream().filter(course -> course.id() == id).findFirst());
    }
}
