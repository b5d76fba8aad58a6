//! The server for coding agents. The thread that starts it keeps the index, and answers one call at a time.

mod tools;

use std::{process::ExitCode, time::SystemTime};

use crossbeam_channel::Sender;
use precedent_project::Repository;
use precedent_workspace::Workspace;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use serde_json::Value;
use tokio::sync::oneshot;

const INSTRUCTIONS: &str = "Precedent knows which applications use each endpoint and field of this workspace's HTTP APIs. \
    Call analyze_change before you remove, rename or retype one, and check_changes after you have saved. \
    UNKNOWN means that it could not tell: read the lines that it gives. NO_KNOWN_IMPACT is a lack of evidence, and never means safe.";

type Call = (&'static tools::Tool, Value, oneshot::Sender<anyhow::Result<String>>);

struct Server(Sender<Call>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("precedent", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(tools::Tool::listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::ALL.iter().find(|tool| tool.name == request.name);
        let tool = tool
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool {}", request.name), None))?;
        let (responder, reply) = oneshot::channel();
        self.0.send((tool, Value::Object(request.arguments.unwrap_or_default()), responder)).ok();
        let result = match reply
            .await
            .map_err(|_| ErrorData::internal_error("this met a fault in Precedent", None))?
        {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}

pub(crate) fn serve(workspace: Workspace) -> anyhow::Result<ExitCode> {
    let (calls, queue) = crossbeam_channel::unbounded::<Call>();
    let transport = crate::spawn("mcp", move || -> anyhow::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            Ok(Server(calls).serve(rmcp::transport::stdio()).await?.waiting().await.map(drop)?)
        })
    })?;
    let mut index = Index { workspace, scanned_at: None };
    // A failure here comes again with the first call, which reports it.
    index.refresh().ok();
    for (tool, arguments, responder) in queue {
        responder.send(index.refresh().and_then(|()| tool.answer(&mut index.workspace, &arguments))).ok();
    }
    index.workspace.leave();
    transport
        .join()
        .map_err(|_| anyhow::anyhow!("the server met a fault in Precedent"))?
        .map(|()| ExitCode::SUCCESS)
}

struct Index {
    workspace: Workspace,
    /// Where git stood in each checkout at the last scan.
    scanned_at: Option<Vec<Option<SystemTime>>>,
}

impl Index {
    /// Looks at the disk for each call, since a watcher could be late for the file that was just written.
    fn refresh(&mut self) -> anyhow::Result<()> {
        let (workspace, context) = (&self.workspace, &self.workspace.context);
        let tops = context
            .listing
            .repositories
            .iter()
            .filter(|it| !it.is_root())
            .map(|it| context.root.absolute(it));
        let marks = Some(Vec::from_iter(
            tops.chain([context.root.path().to_owned()]).flat_map(|top| Repository::marks_of_movement(&top)),
        ));
        if marks != self.scanned_at.take() || workspace.has_links() || !workspace.is_as_scanned() {
            let scan = self.workspace.start_scan();
            self.workspace.finish_scan(scan.run(&|_, _| {}))?;
        }
        if let Some(error) = self.workspace.settings_errors().first() {
            anyhow::bail!("{error}");
        }
        self.scanned_at = marks;
        Ok(())
    }
}
