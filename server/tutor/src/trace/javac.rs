//! javac's common messages: how to tell each in the languages that the JDK speaks, and what it means.

/// A part of the English message; parts of the Japanese, Chinese and German ones; and the meaning, as a clause.
/// A message takes the first row that fits.
#[rustfmt::skip]
const MESSAGES: &[(&str, &str, &str)] = &[
    ("cannot find symbol", "シンボルを見つけられません|找不到符号|Symbol nicht gefunden",
        "Java knows nothing by one of the names on this line"),
    ("incompatible types", "不適合な型|不兼容的类型|Inkompatible Typen",
        "a value has one type, where another is needed"),
    ("missing return statement", "return文が指定|缺少返回语句|Rückgabeanweisung fehlt",
        "the method can reach its end without returning a value"),
    ("reached end of file while parsing", "ファイルの終わりに|已到达文件结尾|Dateiende beim Parsen",
        "the file ends while a brace is still open"),
    ("illegal start of expression", "式の開始が不正|非法的表达式开始|Unzulässiger Ausdrucksbeginn",
        "a value should start here, but something else does"),
    ("illegal start of type", "型の開始が不正|非法的类型开始|Unzulässiger Typbeginn",
        "something is missing just before this, or a statement stands outside every method"),
    ("not a statement", "文ではありません|不是语句|Keine Anweisung",
        "this is only a value, and a statement has to do something with it"),
    ("'else' without 'if'", "への'if'が|但是没有 'else'|\"else\" ohne",
        "this `else` does not come straight after the block of an `if`"),
    ("unclosed string literal", "文字列リテラルが閉じ|未结束的字符串|geschlossenes Zeichenfolgenliteral",
        "a string has no closing quote"),
    ("unclosed character literal", "文字リテラルが閉じ|未结束的字符文字|geschlossenes Zeichenliteral",
        "single quotes hold exactly one character"),
    ("illegal escape character", "エスケープ文字が不正|非法逃逸|非法转义|Unzulässiges Escapezeichen",
        "a backslash in quotes starts an escape code, and this is none"),
    ("illegal character", "は不正な文字|非法字符|Unzulässiges Zeichen",
        "a character here has no meaning in Java"),
    ("unreachable statement", "制御が移ることは|无法访问的语句|Nicht erreichbare Anweisung",
        "this statement can never run"),
    ("variable might not have been initialized", "初期化されていない|可能尚未初始化|nicht initialisiert",
        "a variable can be read before it has a value"),
    ("is already defined", "で定義されています|中定义了|ist bereits in",
        "this name is declared for a second time"),
    ("non-static", "staticでない|无法从静态上下文|ist nicht statisch",
        "something that belongs to an object is used without one"),
    ("cannot be applied to given types", "指定された型に適用|应用到给定类型|auf die angegebenen Typen",
        "the arguments do not fit the parameters"),
    ("no suitable method found", "に適切な|找不到合适的|nicht geeignet",
        "no method of this name takes these arguments"),
    ("unreported exception", "は報告されません|未报告的异常|Nicht gemeldete Ausnahme",
        "this can throw an exception that is neither caught nor declared"),
    ("is not abstract and does not override abstract method", "はabstractでなく|不是抽象的|ist nicht abstrakt",
        "the class lacks a method that it has promised"),
    ("should be declared in a file named", "はpublicであり|是公共的|ist öffentlich und muss",
        "a public class and its file must have the same name"),
    ("bad operand type", "オペランド型|操作数类型|Operandentyp",
        "this operator does not work on values of these types"),
    ("incomparable types", "は比較できません|不可比较的类型|Nicht vergleichbare Typen",
        "values of these two types can never be equal"),
    ("cannot be dereferenced", "は間接参照できません|无法取消引用|nicht dereferenziert",
        "a plain value such as an `int` has no methods or fields, so no dot can follow it"),
    ("array required", "配列が要求|需要数组|Array erforderlich",
        "square brackets work only on arrays; a string has `charAt`, and a list has `get`"),
    ("access in", "アクセスされます|访问控制|-Zugriff in",
        "this member is hidden from other classes, so it has to be reached through a method"),
    ("does not exist", "は存在しません|不存在|ist nicht vorhanden",
        "Java knows no package or class by the name before the dot"),
    ("return type required", "戻り値の型が必要|需要返回类型|Rückgabetyp erforderlich",
        "a method needs a return type, and a constructor needs exactly the name of its class"),
    ("cannot be instantiated", "インスタンスを生成|无法实例化|nicht instanziiert",
        "`new` cannot make an interface or an abstract class, only a class that implements it"),
    ("method does not override", "スーパータイプのメソッド|不会覆盖或实现|überschreibt oder implementiert keine",
        "no inherited method has this name and these parameters"),
    ("missing method body", "メソッド本体がない|缺少方法主体|Methodenbody fehlt",
        "the method's header ends in a semicolon, so it has no body"),
    ("break outside", "breakがswitch|外部中断|Unterbrechung außerhalb",
        "`break` works only inside a loop or a `switch`"),
    ("'void' type not allowed here", "ここで'void'型|此处不允许使用 '空'|\"void\"-Typ",
        "this method returns nothing, so there is no result to use"),
    ("integer number too large", "整数が大きすぎ|整数太大|Ganzzahl zu groß",
        "the number does not fit an `int`; a `long` is written with an `L` at its end"),
    ("duplicate class", "が重複しています|类重复|Doppelte Klasse",
        "two classes have the same name"),
    ("unexpected type", "予期しない型|意外的类型|Unerwarteter Typ",
        "this place needs something else: a variable on the left of `=`, or a class such as `Integer` between `<` and `>`"),
    ("is never thrown", "スローされません|不能抛出|wird nie im Body",
        "nothing in the `try` can throw what this `catch` is for"),
    ("variable declaration not allowed here", "変数の宣言をここで|不允许使用变量声明|Variablendeklaration hier",
        "a declaration under an `if` or a loop needs braces around it"),
    ("array dimension missing", "配列の大きさ|缺少数组维|Arraydimension fehlt",
        "a new array needs its length in the square brackets"),
    ("for-each not applicable", "for-eachは|for-each 不适用|for-each nicht",
        "a for-each loop needs an array or a collection"),
    ("cannot assign a value to", "",
        "a `final` variable cannot be changed"),
    ("';' expected", "';'がありません|需要';'|';' erwartet",
        "a statement should end here"),
    ("class, interface, ", "",
        "this stands outside every class, so a brace above may close too early"),
    ("<identifier> expected", "<identifier>がありません|需要<标识符>|需要<identifier>|<ID> erwartet",
        "a name should come here; a statement outside every method gives this message too"),
    ("'.class' expected", "'.class'がありません|需要'.class'|'.class' erwartet",
        "a type stands where a value is needed"),
    (" expected", "がありません|需要| erwartet",
        "a sign is missing here, or one just before is out of place"),
];

/// The words of the lines under "cannot find symbol".
const LABELS: [(&str, [&str; 4]); 2] =
    [("symbol", ["symbol", "シンボル", "符号", "Symbol"]), ("location", ["location", "場所", "位置", "Ort"])];
const KINDS: [(&str, [&str; 3]); 3] = [
    ("variable", ["変数", "变量", "Variable"]),
    ("method", ["メソッド", "方法", "Methode"]),
    ("class", ["クラス", "类", "Klasse"]),
];

/// A translated message with the English words that the rules know before it.
pub(super) fn in_english(message: &str) -> String {
    let is_it = |signs: &str| signs.split('|').any(|sign| !sign.is_empty() && message.contains(sign));
    match MESSAGES.iter().find(|(_, signs, _)| is_it(signs)) {
        Some(&(english @ "cannot find symbol", ..)) => english.to_owned(),
        Some((english, ..)) => format!("{} ({message})", english.trim_start()),
        None => message.to_owned(),
    }
}

/// A line that names the missing symbol or its place, in English.
pub(super) fn detail(line: &str) -> Option<String> {
    let (label, rest) = line.split_once(':')?;
    let (label, _) = LABELS.iter().find(|(_, words)| words.contains(&label))?;
    let (kind, name) = rest.trim().split_once(' ')?;
    let kind = KINDS.iter().find(|(_, words)| words.contains(&kind)).map_or(kind, |(english, _)| english);
    Some(format!("{label}: {kind} {name}"))
}

pub(crate) fn meaning(message: &str) -> Option<&'static str> {
    let row = MESSAGES
        .iter()
        .find(|(english, ..)| message.contains(english) || message.starts_with(english.trim()));
    row.map(|&(.., meaning)| meaning)
}
