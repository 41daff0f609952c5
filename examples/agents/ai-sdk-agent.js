import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import * as ai from "ai";
import { z } from "zod";
import { model } from "./scripted/ai-sdk.js";

const tools = {
  get_weather: ai.tool({
    inputSchema: z.object({ city: z.string() }),
    execute: ({ city }) => `Sunny in ${city}`,
  }),
  book_room: ai.tool({
    inputSchema: z.object({ hotel: z.string() }),
    execute: ({ hotel }) => `Booked ${hotel}`,
  }),
};

const server = createServer(async (request, response) => {
  const stop = new AbortController();
  response.on("close", () => stop.abort());
  const { stream } = ai.streamText({
    model,
    tools,
    messages: await ai.convertToModelMessages((await json(request)).messages),
    toolApproval: { book_room: "user-approval" },
    stopWhen: ai.isStepCount(5),
    abortSignal: stop.signal,
  });
  ai.pipeUIMessageStreamToResponse({ response, stream: ai.toUIMessageStream({ stream }) });
});
server.listen(process.env.PORT ?? 8000, "127.0.0.1", () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});
