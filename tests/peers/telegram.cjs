// Serves the Bot API with telegram-test-api, on the port given, and prints its address.
const TelegramServer = require("telegram-test-api");

const server = new TelegramServer({ port: Number(process.argv[2]), host: "127.0.0.1" });

// It differs from Telegram in ways that python-telegram-bot refuses: no is_bot, dates in
// milliseconds, fields left as JSON text, and null or partial objects.
const send = server.webServer.response.end;
server.webServer.response.end = function (text, ...rest) {
  if (!this.req.path.startsWith("/bot")) return send.call(this, text, ...rest);
  const mended = JSON.stringify(JSON.parse(text), (key, value) => {
    if (key === "result" && value === null) return true;
    if (key === "date" && value > 1e11) return Math.floor(value / 1000);
    if (["entities", "link_preview_options"].includes(key) && typeof value === "string") {
      return JSON.parse(value);
    }
    if (value?.username === "TestNameBot") return { ...value, is_bot: true };
    if (key === "callback_query") return { chat_instance: "1", ...value };
    return value;
  });
  this.removeHeader("Content-Length");
  return send.call(this, mended, ...rest);
};
server.start().then(() => console.log(server.config.apiURL));
