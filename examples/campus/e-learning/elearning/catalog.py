"""Prints the catalogue, or one course: `python -m elearning.catalog [ID]`."""

import sys

from elearning import client


def overview() -> str:
    lines = [f"{course['id']:>3}  {course['title']}" for course in client.all_courses()]
    return "\n".join(lines)


def course_page(course_id: int) -> str:
    course = client.one_course(course_id)
    heading = f"{course['title']} ({course['credits']} credits)"
    return heading + "\n\n" + course["description"]


if __name__ == "__main__":
    print(course_page(int(sys.argv[1])) if len(sys.argv) > 1 else overview())
