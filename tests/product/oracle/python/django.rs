//! Django's models, served by Django REST framework and by Django Ninja.

use super::{Application, Round, quoted};

const SETTINGS: &str = r#"SECRET_KEY = "none"
ALLOWED_HOSTS = ["testserver"]
ROOT_URLCONF = "shop.urls"
INSTALLED_APPS = ["rest_framework", "django_filters", "shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
REST_FRAMEWORK = {"UNAUTHENTICATED_USER": None, "DEFAULT_AUTHENTICATION_CLASSES": []}
"#;
const MODELS: &str = r#"from datetime import date, timedelta
from decimal import Decimal
from uuid import UUID

from django.db import models

SIZES = [("s", "Small"), ("x-l", "Large")]

class State(models.TextChoices):
    FREE = "free", "On the shelf"
    LENT = "lent"

class Rank(models.IntegerChoices):
    LOW = 1, "Low"
    HIGH = 2, "High"

class Shelf(models.Model):
    code = models.CharField(max_length=9, primary_key=True)

class Author(models.Model):
    shelf = models.ForeignKey(Shelf, models.CASCADE)
    everyone = models.Manager()
"#;
const START: &str = r#"from django.urls import include, path
from django_filters import rest_framework as filters
from ninja import ModelSchema, NinjaAPI
from ninja.pagination import paginate
from rest_framework import pagination, routers, serializers, viewsets
from rest_framework.filters import OrderingFilter, SearchFilter

from shop.models import *

router = routers.SimpleRouter()
api = NinjaAPI()

class Words(serializers.ListField):
    child = serializers.CharField()

class Shouted(serializers.IntegerField):
    def to_representation(self, value): return "A"

class AuthorSerializer(serializers.ModelSerializer):
    class Meta:
        model = Author
        fields = "__all__"

class Pages(pagination.PageNumberPagination):
    page_size = 5
    page_size_query_param = "size"

class Cursor(pagination.CursorPagination):
    page_size = 5
    ordering = "pk"

class Window(pagination.LimitOffsetPagination):
    default_limit = 5
    offset_query_param = "skip"

class Unsaved(viewsets.ModelViewSet):
    def perform_create(self, serializer): raise NotImplementedError
    def perform_update(self, serializer): raise NotImplementedError
"#;

/// A column's class and options, and a value.
#[rustfmt::skip]
const COLUMNS: &[(&str, &str)] = &[
    ("CharField(max_length=9, ", "'a'"), ("TextField(", "'a'"), ("IntegerField(", "1"), ("BigIntegerField(", "1"),
    ("FloatField(", "1.5"), ("BooleanField(", "True"), ("DateField(", "date.min"), ("DurationField(", "timedelta(1)"),
    ("UUIDField(", "UUID(int=1)"), ("DecimalField(max_digits=4, decimal_places=1, ", "Decimal('1.5')"),
    ("CharField(max_length=9, choices=SIZES, ", "'x-l'"), ("CharField(max_length=9, choices=State.choices, ", "'free'"),
    ("IntegerField(choices=Rank, ", "2"), ("ForeignKey(Author, models.CASCADE, related_name='+', ", "Author(pk=1)"),
    ("ForeignKey('shop.Shelf', models.CASCADE, related_name='+', ", "Shelf(pk='a')"),
];
/// A declared field, and what the model's attribute gives it.
#[rustfmt::skip]
const FIELDS: &[(&str, &str)] = &[
    ("serializers.CharField(", "'a'"), ("serializers.IntegerField(", "1"), ("serializers.BooleanField(", "True"),
    ("serializers.DecimalField(4, 1, ", "Decimal(1)"), ("serializers.DecimalField(4, 1, coerce_to_string=False, ", "Decimal('1.5')"),
    ("serializers.ChoiceField(['a', 'b'], ", "'b'"), ("serializers.ChoiceField(choices=Rank.choices, ", "2"),
    ("Words(", "['a']"), ("Shouted(", "1"), ("serializers.DictField(child=serializers.FloatField(), ", "{'a': 1.5}"),
    ("AuthorSerializer(", "Author.everyone.get()"), ("AuthorSerializer(many=True, ", "Author.everyone.all()"),
    ("serializers.PrimaryKeyRelatedField(queryset=Author.everyone.all(), ", "Author.everyone.get()"),
];
const PAGINATORS: &[&str] = &["None", "Pages", "Cursor", "Window", "pagination.LimitOffsetPagination"];

#[test]
fn rest_framework_and_ninja_send_and_take_what_is_inferred() {
    let round = Round::new(40);
    let (mut app, mut models) = (Application::new(&round, START), MODELS.to_owned());
    let mut rows =
        "\ndef fill():\n    Author.everyone.create(shelf=Shelf.objects.create(code='a'))\n".to_owned();
    app.words.extend(
        ["id", "page", "size", "cursor", "limit", "skip", "offset", "search", "ordering"].map(String::from),
    );
    app.words.extend(["span_min", "span_max", "id__gt", "id__in", "named"].map(String::from));
    for number in 0..round.size {
        let mut names = Vec::from_iter(app.names(9).into_iter().filter(|name| !name.ends_with('_')));
        let attributes = names.split_off(names.len().div_ceil(2));
        let (mut full, mut empty) = (String::new(), String::new());
        models += &format!("\nclass T{number}(models.Model):\n");
        for name in &names {
            let (column, value) = app.pick(COLUMNS);
            let default = if column.starts_with("Foreign") {
                "db_index=True".to_owned()
            } else {
                format!("default={value}")
            };
            // The first column may be made write-only.
            let fixed = if *name == names[0] { "editable=True" } else { "editable=False" };
            let options = app.options(&[(4, "null=True"), (5, "blank=True"), (5, &default), (12, fixed)]);
            models += &format!("    {name} = models.{column}{options})\n");
            full += &format!("{name}={value}, ");
            empty += &format!("{name}={}, ", if options.contains("null") { "None" } else { value });
        }
        rows += &format!("    T{number}.objects.create({full})\n    T{number}.objects.create({empty})\n");
        models += &serializer(&mut app, number, &names, &attributes);
        view_set(&mut app, number);
        ninja(&mut app, number, &names);
    }
    app.line("\nurlpatterns = [path('', include(router.urls)), path('', api.urls)]");
    let others = [("settings.py", SETTINGS), ("shop/__init__.py", ""), ("shop/models.py", &(models + &rows))];
    app.judge(round, "django", "shop/urls.py", &others);
}

/// Gives the model's attributes that the declared fields read.
fn serializer(app: &mut Application, number: usize, columns: &[&str], declared: &[&str]) -> String {
    let mut attributes = String::new();
    app.line(format!(
        "\nclass Base{number}(serializers.ModelSerializer):\n    dropped = serializers.IntegerField()"
    ));
    for name in declared {
        let (field, mut value) = app.pick(FIELDS);
        let use_of = app.pick(&[
            "",
            "",
            "",
            "required=False, ",
            "write_only=True, ",
            "read_only=True, ",
            "allow_null=True, ",
        ]);
        if use_of.starts_with("allow") && app.one_in(2) {
            value = "None";
        }
        app.line(match app.below(12) {
            0 => format!("    {name} = serializers.HiddenField(default=1)"),
            1 => format!("    {name} = serializers.SerializerMethodField()\n    def get_{name}(self, row) -> int: return 1"),
            _ if use_of.starts_with("read") && field.contains("queryset") => format!("    {name} = serializers.StringRelatedField()"),
            _ => format!("    {name} = {field}{use_of})"),
        });
        attributes += &format!("    @property\n    def {name}(self): return {value}\n");
    }
    app.line(format!(
        "\nclass S{number}(Base{number}):\n    dropped = None\n    class Meta:\n        model = T{number}"
    ));
    let (first, last) = (columns[0], columns[columns.len() - 1]);
    let listing = app.pick(&[
        "fields = '__all__'".to_owned(),
        format!("fields = ['id', {}] + [{}]", quoted(columns), quoted(declared)),
        format!("exclude = ['{last}']"),
    ]);
    app.line(format!("        {listing}"));
    let extra = app.pick(&[
        "'write_only': True",
        "'required': False",
        "'read_only': True",
        "'required': False, 'allow_null': True",
    ]);
    let target = app.pick(&[first, declared.first().unwrap_or(&first)]);
    let option = app.pick(&[
        "pass".to_owned(),
        "depth = 1".to_owned(),
        "depth = 2".to_owned(),
        format!("read_only_fields = ('{target}',)"),
        format!("extra_kwargs = {{'{target}': {{{extra}}}}}"),
    ]);
    app.line(format!("        {option}"));
    if app.one_in(5) {
        app.line(format!("    def get_fields(self):\n        all = super().get_fields()\n        all.pop('{first}', None)\n        return all"));
    }
    attributes
}

fn view_set(app: &mut Application, number: usize) {
    app.line(format!("\nclass F{number}(filters.FilterSet):\n    span = filters.RangeFilter('id')\n    named = filters.NumberFilter('id')"));
    app.line(format!(
        "    class Meta:\n        model = T{number}\n        fields = {{'id': ['exact', 'gt']}}"
    ));
    app.line(format!("\nclass V{number}(Unsaved):\n    queryset = T{number}.objects.order_by('id')\n    serializer_class = S{number}"));
    let paginator = app.pick(PAGINATORS);
    // A cursor takes its order from that filter.
    let ordering = if paginator == "Cursor" { "" } else { "OrderingFilter" };
    let backends = app.options(&[(2, "filters.DjangoFilterBackend"), (2, "SearchFilter")]);
    let filter = app.pick(&[format!("filterset_class = F{number}"), "filterset_fields = ['id']".to_owned()]);
    app.line(format!("    pagination_class = {paginator}\n    filter_backends = [{backends}{ordering}]\n    search_fields = ['id']\n    {filter}"));
    if app.one_in(3) {
        app.line("    def list(self, request): return super().list(request)");
        app.line(
            "    def create(self, request):\n        serializer = self.get_serializer(data=request.data)",
        );
        app.line("        serializer.is_valid(raise_exception=True)\n        raise NotImplementedError");
    }
    app.line(format!("\nrouter.register('T{number}', V{number})"));
    app.ask(format!("GET /T{number}/"), "response");
    // Without a size, it reads no offset.
    if !paginator.contains('.') {
        app.ask(format!("GET /T{number}/"), "query");
    }
    app.ask(format!("POST /T{number}/"), "body");
    app.ask(format!("PATCH /T{number}/{{pk}}/"), "body");
}

fn ninja(app: &mut Application, number: usize, columns: &[&str]) {
    let listing = app.pick(&[
        "fields = '__all__'".to_owned(),
        format!("fields = [{}]", quoted(columns)),
        "exclude = ['id']".to_owned(),
    ]);
    let optional = app.pick(&["pass".to_owned(), format!("fields_optional = ['{}']", columns[0])]);
    app.line(format!("\nclass N{number}(ModelSchema):\n    class Meta:\n        model = T{number}\n        {listing}\n        {optional}"));
    let (options, paginate) = (app.options(&[(3, "by_alias=True")]), app.pick(&["", "@paginate\n"]));
    app.line(format!("\n@api.get('/N{number}', response=list[N{number}], {options})\n{paginate}def all{number}(request): return T{number}.objects.all()"));
    app.line(format!("\n@api.post('/N{number}')\ndef add{number}(request, body: N{number}): return {{}}"));
    app.ask(format!("GET /N{number}"), "response");
    app.ask(format!("POST /N{number}"), "body");
}
