//! Forms that hold a secret, and ordinary text that looks like them.

use serde_json::json;

use super::*;

/// `{}` stands for the secret.
const FORMS: &str = r#"DB_PASSWORD={}
export PGPASSWORD={} && psql
docker run -e MYSQL_ROOT_PASSWORD={} mysql
spring.datasource.password={}
password: {}
  db_password: {}  # production
DB_PASSWORD = {}
password = "{}"
password: str = '{}'
{"password": "{}", "user": "app"}
'password' => '{}',
os.environ["API_KEY"] = "{}"
AWS_SECRET_ACCESS_KEY={}
SMTP_PASS={}
GITHUB_TOKEN={}
Server=db;User Id=sa;Password={};Encrypt=true
Uid=sa;Pwd={};
mysql --password={} shop
mysql -u root -p{} shop
sshpass -p {} ssh host
curl -u admin:{} https://api.invalid
redis://:{}@cache.invalid:6379
postgres://app:{}@db/app
<password>{}</password>
CREATE USER app WITH PASSWORD '{}';
DriverManager.getConnection(url, "root", "{}");
**Admin password:** {}
System: VPN; Password: {}; Owner: Dana
| Wi-Fi password | {} |
What is the portal's password? → {}
- name: DB_PASSWORD\n  value: {}"#;

/// In these, a plain word would be prose or code.
const LOOSE_FORMS: &str = r#"the password is {}.
The password for the staging database is {}, until Friday.
I will change the passphrase to {} tomorrow
machine git.invalid login me password {}
user.setPassword("{}");
if password == "{}":
os.getenv("DB_PASSWORD", "{}")
connect(host, password={})
X-Api-Key: {}
API key: {}
client_secret = {}
deploy --token {} --force"#;

/// In these, only a long random value is a secret.
const RANDOM_FORMS: &str = r#"Authorization: Basic {}
Authorization: Bearer {}
Cookie: sessionid={}; theme=dark
AccountName=x;AccountKey={}
SECRET_KEY_BASE={}
STRIPE_KEY={}
//registry.invalid/:_authToken={}
"auth": "{}"
the token is {}
/feed?authtoken={}&a=1
https://files.invalid/a?sv=2&sig={}
https://hooks.slack.com/services/{}
https://{}@sentry.invalid/1"#;

const ORDINARY: &str = r#"token = body["token"]
token = tokens[i]
token = "("
self.password = password
password = password1
password = input("Password: ") + "!"
print("password: " + password + "!")
password = request.form.get("password")
password=os.environ["DB_PASSWORD"]
login(user, password=typed)
login(password=form.password, token=token)
{ password: newPassword, token: this.token }
password: str
password: SecretStr
password: Optional[str] = None
private String password;
fields = ["password", "username"]
"password": "Password is required"
token_type = "bearer"
max_tokens=400
sorted(rows, key=len)
secret = random.randint(1, 100)
secret = 42
key = customerAccountIdentifier
DB_PASSWORD=${DB_PASSWORD}
DB_PASSWORD=$SECRET
API_KEY=<your key>
DB_PASSWORD_FILE=/run/secrets/db
PWD=/home/dana
postgres://app:${PASSWORD}@db/app
http://localhost:8080/users/@me
Password: at least 12 characters, rotated yearly
Password: required
Password policy: 14+ characters
Passwords are hashed with Argon2id.
Each password is SHA-256 hashed and salted.
The password is 12-character at least.
Encryption key: AES-256-GCM
Access token: short-lived
Key contact: Dana Weiss
Key dates: 2026-03-02
Passport: 123456789
Author: dana2026
Reset the password by 2026-11-01.
TODO(dana): rotate the API key before release 2.0
Mobile reads password of POST /api/auth/token (auth/login.js:12)
Use the --password option
We send Authorization: Bearer tokens over TLS.
Fixed in 2e6567e0a1b2c3d4e5f60718293a4b5c6d7e8f90"#;

fn random() -> String {
    "q7Zk".repeat(9)
}

#[track_caller]
fn assert_scrubbed(forms: &str, secrets: &[&str]) {
    let mut wrong = Vec::new();
    for form in forms.lines().map(|form| form.replace("\\n", "\n")) {
        let expected = form.replace("{}", MARK);
        for text in secrets.iter().map(|secret| form.replace("{}", secret)).chain([expected.clone()]) {
            if scrub(&text) != expected {
                wrong.push(format!("{text} gave {}", scrub(&text)));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_secret_goes_and_its_context_stays() {
    assert_scrubbed(FORMS, &[&random(), "hunter2", "S3cr!t#2026", "swordfish"]);
    assert_scrubbed(LOOSE_FORMS, &[&random(), "hunter2", "S3cr!t#2026"]);
    assert_scrubbed(RANDOM_FORMS, &[&random(), &"4f9a".repeat(200)]);
    assert_scrubbed("DB_PASSWORD={}", &["x", "p@ss/w0rd=="]);
    assert_scrubbed("postgres://app:{}@db/app", &["p@ss"]);
    assert_scrubbed("passphrase = \"{}\"", &["correct horse battery staple"]);
}

#[test]
fn an_issued_key_needs_no_name() {
    for prefix in ["gsk_", "sk-ant-", "ghp_", "npm_", "xoxb-", "sk_test_", "whsec_", "dckr_pat_"] {
        assert_scrubbed("use {} there", &[&format!("{prefix}{}", random())]);
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    let changed: Vec<_> = ORDINARY.lines().filter(|line| scrub(line) != *line).map(scrub).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn a_value_is_read_with_its_label() {
    let mut data = json!([
        {"label": "Admin password", "value": "hunter2"},
        {"headings": ["Office", "Wi-Fi password"], "label": "", "value": "hunter2"},
        {"question": "What is the API key?", "answer": "hunter2"},
        {"label": "Password policy", "value": "Twelve characters"},
    ]);
    let expected = data.to_string().replace("hunter2", MARK);
    assert!(scrub_json(&mut data));
    assert_eq!(data.to_string(), expected);
}

#[test]
fn a_json_document_stays_one() {
    let document = json!({"lines": ["password = \"hunter2\"\nnext"]}).to_string();
    assert_eq!(scrub_document(&document), document.replace("hunter2", MARK));
}
