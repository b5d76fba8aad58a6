//! Runs templates with what they are given.

use api_source::{
    lower::CONTEXT,
    program::{FunctionRef, Site},
};

use crate::{
    arguments::Arguments,
    evaluate::Frame,
    machine::{Closure, Machine},
    value::Value,
};

impl<'a> Machine<'a> {
    /// Runs a template, named or inline, and gives its macros.
    pub fn render(&mut self, template: &Value, context: &Value, site: Site) -> Value {
        let mut rendered = self.call(&template.functions(), &Arguments::new(site, [context.clone()]));
        for name in template.texts().filter(|name| !name.is_empty()) {
            let Some(file) = self.program.nearest_file(site.file, &name, |file| file.code.template.is_some())
            else {
                continue;
            };
            let function = FunctionRef { file, index: self.program.code(file).template.unwrap_or_default() };
            self.link_files(site.file, file);
            rendered.add(&self.invoke(
                Closure { function, scope: None, this: None },
                vec![context.clone()],
                site,
            ));
        }
        rendered
    }

    /// What frameworks let a page see, besides what it is rendered with.
    pub(crate) fn page_context(&mut self, site: Site) -> Value {
        self.hooks(site.file).page.iter().map(|context| context(self, site)).collect()
    }

    /// The included template sees this one's context and aliases, and this one sees its macros.
    pub(crate) fn include(&mut self, frame: &mut Frame<'a>, arguments: &Arguments) -> Value {
        let context = self.look_up(frame, CONTEXT.into(), arguments.site).with(&arguments.at(1));
        let macros = self.render(&arguments.at(0), &context, arguments.site);
        self.widen_context(frame, &macros)
    }

    pub(crate) fn widen_context(&mut self, frame: &mut Frame<'a>, more: &Value) -> Value {
        let site = frame.site(frame.function.mark);
        let context = self.look_up(frame, CONTEXT.into(), site);
        self.assign_name(frame, CONTEXT.into(), &context.with(more), site);
        more.clone()
    }
}
