"""The lab with a tab of your own. Publish it with `clip-lab deploy OWNER/NAME --app own_tab.py`."""

import gradio as gr

from clip_lab.cli import lab_from_command_line

lab = lab_from_command_line()


def cosine(first: str, second: str) -> float:
    one, other = lab.embed_text([first, second])
    return round(float(one @ other), 3)


with gr.Blocks() as sentences:
    gr.Markdown("## Does word order matter to the text tower?")
    first = gr.Textbox("a dog chases a cat", label="One sentence")
    second = gr.Textbox("a cat chases a dog", label="Another")
    compare = gr.Button("Compare", variant="primary")
    compare.click(cosine, [first, second], gr.Number(label="Their cosine"))

if __name__ == "__main__":
    lab.serve(tabs={"Two sentences": sentences}).wait()
