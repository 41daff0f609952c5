//! Connects models, and agents that speak AG-UI, A2A or the Vercel AI SDK's stream, to agui.
