//! Reading the frames and values of a suspended Java thread.

use std::{collections::HashMap, io};

use super::jdwp::{self, Connection, Data};
use crate::observed::{Call, Point, Value};

const LIBRARIES: [&str; 6] = ["Ljava/", "Ljavax/", "Ljdk/", "Lsun/", "Lcom/sun/", "LPrecedentProbe"];
const BOXES: [&str; 8] = ["Integer", "Long", "Double", "Float", "Short", "Byte", "Character", "Boolean"];
const IS_STATIC: i32 = 8;
const MOST_ITEMS: i32 = 20;
const MOST_VARIABLES: usize = 40;

pub(super) struct Frame {
    thread: u64,
    id: u64,
    class: u64,
    pub method: u64,
    /// Of the instruction that is running.
    index: u64,
}

/// A value as it comes over the wire.
enum Raw {
    Primitive { type_name: &'static str, text: String },
    Object { tag: u8, id: u64 },
}

/// A field or a method.
struct Member {
    id: u64,
    name: String,
    is_static: bool,
}

pub(super) struct Machine {
    pub connection: Connection,
    signatures: HashMap<u64, String>,
}

impl Machine {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection, signatures: HashMap::new() }
    }

    /// Those of `count` frames from `start` that are not the library's, innermost first.
    pub(super) fn own_frames(&mut self, thread: u64, start: i32, count: i32) -> io::Result<Vec<Frame>> {
        let mut reply =
            self.connection.ask(jdwp::THREAD_FRAMES, Data::of(&[thread]).with_int(start).with_int(count))?;
        let frames = reply.list(|data| {
            let (id, _) = (data.id()?, data.byte()?);
            Ok(Frame { thread, id, class: data.id()?, method: data.id()?, index: data.id()? })
        })?;
        let mut own = Vec::new();
        for frame in frames {
            let signature = self.signature(frame.class)?;
            if !LIBRARIES.iter().any(|start| signature.starts_with(start)) && !signature.contains("$$Lambda")
            {
                own.push(frame);
            }
        }
        Ok(own)
    }

    pub(super) fn point(&mut self, frame: &Frame) -> io::Result<Point> {
        let signature = self.signature(frame.class)?;
        let package = signature.get(1..signature.rfind('/').map_or(1, |at| at + 1)).unwrap_or_default();
        let file = self.connection.ask(jdwp::TYPE_SOURCE_FILE, Data::of(&[frame.class]))?.text()?;
        let mut table = self.connection.ask(jdwp::METHOD_LINES, Data::of(&[frame.class, frame.method]))?;
        table.bytes::<16>()?;
        let starts = table.list(|data| Ok((data.id()?, data.int()?)))?;
        let line =
            starts.into_iter().filter(|&(start, _)| start <= frame.index).max().map_or(0, |(_, line)| line);
        Ok(Point { file: format!("{package}{file}"), line: line as u32 })
    }

    /// The local variables, then the fields that they do not hide.
    pub(super) fn variables(&mut self, frame: &Frame) -> io::Result<Vec<Value>> {
        let mut found = self.locals(frame, false)?;
        let mut reply = self.connection.ask(jdwp::FRAME_THIS, Data::of(&[frame.thread, frame.id]))?;
        let (_, this) = (reply.byte()?, reply.id()?);
        for field in self.members(jdwp::TYPE_FIELDS, frame.class)?.into_iter().take(MOST_VARIABLES) {
            let is_hidden = found.iter().any(|local| local.name == field.name);
            let name = if is_hidden { format!("this.{}", field.name) } else { field.name.clone() };
            let raw = match (field.is_static, this) {
                (true, _) => self.field(jdwp::TYPE_VALUES, frame.class, &field)?,
                (false, 0) => continue,
                (false, _) => self.field(jdwp::OBJECT_VALUES, this, &field)?,
            };
            found.push(Value { name, ..self.describe(raw, 0)? });
        }
        Ok(found)
    }

    pub(super) fn call(&mut self, frame: &Frame) -> io::Result<Call> {
        let method =
            self.members(jdwp::TYPE_METHODS, frame.class)?.into_iter().find(|it| it.id == frame.method);
        Ok(Call {
            function: method.map(|it| it.name).unwrap_or_default(),
            arguments: self.locals(frame, true)?,
        })
    }

    fn locals(&mut self, frame: &Frame, only_parameters: bool) -> io::Result<Vec<Value>> {
        let mut table =
            self.connection.ask(jdwp::METHOD_VARIABLES, Data::of(&[frame.class, frame.method]))?;
        let parameter_slots = table.int()?;
        let mut variables =
            table.list(|data| Ok((data.id()?, data.text()?, data.text()?, data.int()?, data.int()?)))?;
        variables.sort_by_key(|&(.., slot)| slot);
        let mut found = Vec::new();
        for (start, name, signature, length, slot) in variables {
            let is_live = (start..start + length as u64).contains(&frame.index);
            if is_live && name != "this" && (!only_parameters || slot < parameter_slots) {
                let tag = signature.bytes().next().unwrap_or(b'L');
                let request = Data::of(&[frame.thread, frame.id]).with_int(1).with_int(slot).with(&[tag]);
                let raw = only_value(self.connection.ask(jdwp::FRAME_VALUES, request)?)?;
                found.push(Value { name, ..self.describe(raw, 0)? });
            }
        }
        Ok(found)
    }

    fn describe(&mut self, raw: Raw, depth: usize) -> io::Result<Value> {
        let whole = |type_name: &str, text: String, length| Value {
            name: String::new(),
            type_name: type_name.to_owned(),
            text,
            length,
            is_whole: true,
        };
        match raw {
            Raw::Primitive { type_name, text } => Ok(whole(type_name, text, None)),
            Raw::Object { id: 0, .. } => Ok(whole("null", "null".to_owned(), None)),
            Raw::Object { tag: b's', id } => {
                let text = self.connection.ask(jdwp::STRING_VALUE, Data::of(&[id]))?.text()?;
                Ok(whole("String", format!("{text:?}"), Some(text.encode_utf16().count() as i64)))
            }
            Raw::Object { tag: b'[', id } => {
                let length = self.connection.ask(jdwp::ARRAY_LENGTH, Data::of(&[id]))?.int()?;
                self.items(id, length, depth)
            }
            Raw::Object { id, .. } => self.object(id, depth),
        }
    }

    fn items(&mut self, array: u64, length: i32, depth: usize) -> io::Result<Value> {
        let shown = length.min(if depth < 2 { MOST_ITEMS >> depth } else { 0 });
        let (mut texts, mut is_whole) = (Vec::new(), shown == length);
        if shown > 0 {
            let mut region =
                self.connection.ask(jdwp::ARRAY_VALUES, Data::of(&[array]).with_int(0).with_int(shown))?;
            let tag = region.byte()?;
            // Only objects have a tag each.
            let is_primitive = b"BCDFIJSZ".contains(&tag);
            for raw in region.list(|data| if is_primitive { untagged(data, tag) } else { tagged(data) })? {
                let item = self.describe(raw, depth + 1)?;
                is_whole &= item.is_whole;
                texts.push(item.text);
            }
        }
        if shown < length {
            texts.push("…".to_owned());
        }
        let text = format!("[{}]", texts.join(", "));
        Ok(Value {
            name: String::new(),
            type_name: "array".to_owned(),
            text,
            length: Some(length.into()),
            is_whole,
        })
    }

    fn object(&mut self, id: u64, depth: usize) -> io::Result<Value> {
        let mut reply = self.connection.ask(jdwp::OBJECT_TYPE, Data::of(&[id]))?;
        let (_, class) = (reply.byte()?, reply.id()?);
        let signature = self.signature(class)?;
        let name = signature[1..].trim_end_matches(';').rsplit(['/', '$']).next().unwrap_or_default();
        let is_library = signature.starts_with("Ljava/");
        let mut fields = self.members(jdwp::TYPE_FIELDS, class)?;
        fields.retain(|field| !field.is_static && !field.name.contains('$'));
        let mut value = Value { type_name: name.to_owned(), text: format!("<{name}>"), ..Value::default() };
        let mut read = |wanted: &str| {
            let field = fields.iter().find(|field| is_library && field.name == wanted)?;
            self.field(jdwp::OBJECT_VALUES, id, field).ok()
        };
        let (inner, items) = (read("value").filter(|_| BOXES.contains(&name)), read("elementData"));
        if let Some(Raw::Primitive { text, .. }) = read("size") {
            value.length = text.parse().ok();
        }
        if let Some(inner) = inner {
            return self.describe(inner, depth);
        }
        if let (Some(Raw::Object { id: array, .. }), Some(size)) = (items, value.length) {
            return Ok(Value { type_name: value.type_name, ..self.items(array, size as i32, depth)? });
        }
        if !is_library && depth == 0 && !fields.is_empty() {
            let mut parts = Vec::new();
            for field in fields.iter().take(8) {
                let raw = self.field(jdwp::OBJECT_VALUES, id, field)?;
                parts.push(format!("{}={}", field.name, self.describe(raw, 1)?.text));
            }
            value.text = format!("{name}({})", parts.join(", "));
        }
        Ok(value)
    }

    fn field(&mut self, command: jdwp::Command, owner: u64, field: &Member) -> io::Result<Raw> {
        only_value(self.connection.ask(command, Data::of(&[owner]).with_int(1).with_id(field.id))?)
    }

    fn members(&mut self, command: jdwp::Command, class: u64) -> io::Result<Vec<Member>> {
        self.connection.ask(command, Data::of(&[class]))?.list(|data| {
            let (id, name, _, modifiers) = (data.id()?, data.text()?, data.text()?, data.int()?);
            Ok(Member { id, name, is_static: modifiers & IS_STATIC != 0 })
        })
    }

    fn signature(&mut self, class: u64) -> io::Result<String> {
        if let Some(known) = self.signatures.get(&class) {
            return Ok(known.clone());
        }
        let signature = self.connection.ask(jdwp::TYPE_SIGNATURE, Data::of(&[class]))?.text()?;
        self.signatures.insert(class, signature.clone());
        Ok(signature)
    }
}

fn only_value(mut reply: Data) -> io::Result<Raw> {
    reply.int()?;
    tagged(&mut reply)
}

fn tagged(data: &mut Data) -> io::Result<Raw> {
    let tag = data.byte()?;
    untagged(data, tag)
}

fn untagged(data: &mut Data, tag: u8) -> io::Result<Raw> {
    let (type_name, text) = match tag {
        b'Z' => ("boolean", (data.byte()? != 0).to_string()),
        b'B' => ("byte", i8::from_be_bytes(data.bytes()?).to_string()),
        b'S' => ("short", i16::from_be_bytes(data.bytes()?).to_string()),
        b'I' => ("int", data.int()?.to_string()),
        b'J' => ("long", i64::from_be_bytes(data.bytes()?).to_string()),
        b'F' => ("float", format!("{:?}", f32::from_be_bytes(data.bytes()?))),
        b'D' => ("double", format!("{:?}", f64::from_be_bytes(data.bytes()?))),
        b'C' => {
            let unit = u16::from_be_bytes(data.bytes()?);
            ("char", format!("{:?}", char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER)))
        }
        _ => return Ok(Raw::Object { tag, id: data.id()? }),
    };
    Ok(Raw::Primitive { type_name, text })
}
