use agui_agents::AgentFlags;
use agui_gateway::{Config, Gateway};
use clap::Parser;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    agents: AgentFlags,
}

fn problem(agents: &str) -> Option<String> {
    let flags = Command::parse_from(["agui", "--agent", agents]).agents;
    flags.add_to(Gateway::builder(Config::new("unused"))).err().map(|error| error.to_string())
}

#[test]
fn a_bad_flag_is_refused_with_its_fix() {
    assert_eq!(problem("a=AG-UI:http://127.0.0.1/?x=1 b=openai:http://127.0.0.1 c=push"), None);
    for (agents, fix) in [
        ("ag-ui:http://127.0.0.1/?x=1", "chat=ag-ui:"),
        ("chat=http://127.0.0.1", "ag-ui, ai-sdk, a2a, openai or anthropic"),
        ("chat=a2a:localhost:8000", "like http://"),
        ("chat=anthropic:http://127.0.0.1", "#MODEL"),
        ("chat=ai-sdk:http://me:hunter2@127.0.0.1", "AGUI_KEY_CHAT"),
        ("chat=push chat=push", "rename one"),
    ] {
        let problem = problem(agents).unwrap();
        assert!(problem.contains(fix) && !problem.contains("hunter2"), "{problem}");
    }
}
