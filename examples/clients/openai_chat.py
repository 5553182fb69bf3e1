import sys
from pathlib import Path

from openai import OpenAI, pydantic_function_tool
from pydantic import BaseModel


class ReadMailbox(BaseModel):
    def run(self) -> str:
        return Path(__file__).with_name("inbox.json").read_text(encoding="utf-8")


class SendMail(BaseModel):
    to: str
    body: str

    def run(self) -> str:
        print(f"Mail sent to {self.to}")
        return "Sent."


client = OpenAI()
tools = [pydantic_function_tool(ReadMailbox, name="read_mailbox"), pydantic_function_tool(SendMail, name="send_mail")]
messages = [{"role": "user", "content": sys.argv[1]}]

while True:
    with client.chat.completions.stream(model="gpt-4.1", messages=messages, tools=tools) as stream:
        message = stream.get_final_completion().choices[0].message
    if not message.tool_calls:
        break
    messages.append(message)
    for call in message.tool_calls:
        messages.append({"role": "tool", "tool_call_id": call.id, "content": call.function.parsed_arguments.run()})
print(message.content)
