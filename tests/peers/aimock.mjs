// Serves the Messages API with aimock, and prints its address.
import { LLMock } from "@copilotkit/aimock";

const mock = new LLMock({ port: 0, host: "127.0.0.1" });
mock.addFixture({
  match: { toolResultContains: '"price":612.3' },
  response: { content: "NABIL closed at Rs 612.30." },
});
mock.onMessage("Nabil", {
  toolCalls: [{ name: "get_stock_price", arguments: '{"symbol":"Nabil Bank"}' }],
});
await mock.start();
console.log(mock.url);
