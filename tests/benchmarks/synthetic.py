"""Writes a workspace of any size: Spring services that call each other, with a Python client for every fourth."""

from pathlib import Path

RESOURCES = ["Order", "Invoice", "Parcel", "Ticket", "Review", "Coupon", "Refund", "Route", "Depot", "Tariff"]
FIELDS = ["title", "owner", "summary", "region", "status", "amount", "notes", "reference"]
SYLLABLES = ["ba", "ko", "mi", "tu", "ra", "ne", "vo", "li", "du", "fe"]
LINES_PER_SERVICE = 2500
EDITED = "src/main/java/shop/Order.java"


def name_of(number: int) -> str:
    return "".join(SYLLABLES[int(digit)] for digit in f"{number:04}")


def entity(resource: str, fields: list[str]) -> str:
    members = "".join(f"    private String {field};\n" for field in fields)
    accessors = "".join(
        f"""
    public String get{field.title()}() {{
        return {field};
    }}

    public void set{field.title()}(String {field}) {{
        this.{field} = {field};
    }}
"""
        for field in fields
    )
    return f"package shop;\n\npublic class {resource} {{\n{members}{accessors}}}\n"


def controller(resource: str, service: str) -> str:
    return f"""package shop;

import java.util.List;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("/api/{service}/{resource.lower()}s")
public class {resource}Controller {{
    private final {resource}Service service;

    public {resource}Controller({resource}Service service) {{
        this.service = service;
    }}

    @GetMapping
    public List<{resource}> all(@RequestParam String region) {{
        return service.inRegion(region);
    }}

    @GetMapping("/{{id}}")
    public {resource} one(@PathVariable long id) {{
        return service.find(id);
    }}

    @PostMapping
    public {resource} add(@RequestBody {resource} item) {{
        return service.add(item);
    }}
}}
"""


def logic(resource: str, peer: str) -> str:
    rules = "".join(
        f"""
    public int score{field.title()}(List<{resource}> items, int limit) {{
        int total = 0;
        for ({resource} item : items) {{
            String text = item.get{field.title()}();
            if (text == null || text.isEmpty()) {{
                continue;
            }}
            total += Math.min(text.length(), limit);
        }}
        log.debug("{field} scored " + total);
        return total;
    }}
"""
        for field in FIELDS
    )
    return f"""package shop;

import java.util.*;
import org.springframework.stereotype.Service;
import org.springframework.web.client.RestTemplate;

@Service
public class {resource}Service {{
    private final Map<Long, {resource}> store = new HashMap<>();
    private final RestTemplate rest = new RestTemplate();

    public {resource} find(long id) {{
        {resource} item = store.get(id);
        String url = "http://{peer}/api/{peer}/{resource.lower()}s/" + id;
        {resource} remote = rest.getForObject(url, {resource}.class);
        item.setNotes(remote.getTitle() + remote.getSummary());
        return item;
    }}

    public List<{resource}> inRegion(String region) {{
        return store.values().stream().filter(item -> region.equals(item.getRegion())).toList();
    }}

    public {resource} add({resource} item) {{
        store.put((long) store.size(), item);
        return item;
    }}
{rules}}}
"""


def client(resource: str, service: str) -> str:
    functions = "".join(
        f"""

def show_{field}(number):
    item = fetch(number)
    lines = [f"{resource} {{number}}", item["{field}"]]
    if item["status"] == "late":
        lines.append("late")
    return ", ".join(lines)
"""
        for field in FIELDS
    )
    fetch = f'requests.get(f"http://{service}/api/{service}/{resource.lower()}s/{{number}}").json()'
    return f"import requests\n\n\ndef fetch(number):\n    return {fetch}\n{functions}"


def write(root: Path, lines: int) -> None:
    files: dict[str, str] = {}
    services = max(2, lines // LINES_PER_SERVICE)
    for number in range(services):
        service, peer = name_of(number), name_of((number + 1) % services)
        files[f"{service}/pom.xml"] = f"<project><artifactId>{service}</artifactId></project>\n"
        files[f"{service}/src/main/resources/application.properties"] = f"server.port={8000 + number}\n"
        for resource in RESOURCES:
            stem = f"{service}/src/main/java/shop/{resource}"
            # No two services share a file, so that none is summarised for free.
            mark = f"// Part of {service}.\n"
            files[f"{stem}.java"] = mark + entity(resource, FIELDS)
            files[f"{stem}Controller.java"] = mark + controller(resource, service)
            files[f"{stem}Service.java"] = mark + logic(resource, peer)
            if number % 4 == 0:
                files[f"{service}-console/requirements.txt"] = "requests\n"
                files[f"{service}-console/{resource.lower()}.py"] = client(resource, service)
    save(root, files)


def write_as_one(root: Path, lines: int) -> None:
    """The same services as the packages of one application, with one client."""
    first, services = name_of(0), max(2, lines // LINES_PER_SERVICE)
    files = {
        f"{first}/pom.xml": f"<project><artifactId>{first}</artifactId></project>\n",
        "console/requirements.txt": "requests\n",
        "console/order.py": client("Order", first),
    }
    for number in range(services):
        service, peer = name_of(number), name_of((number + 1) % services)
        package = f"shop.{service}" if number else "shop"
        for resource in RESOURCES:
            stem = f"{first}/src/main/java/{package.replace('.', '/')}/{resource}"
            texts = entity(resource, FIELDS), controller(resource, service), logic(resource, peer)
            for ending, text in zip(("", "Controller", "Service"), texts, strict=True):
                files[f"{stem}{ending}.java"] = text.replace("package shop;", f"package {package};")
    save(root, files)


def save(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
