"""The lab, here and on a Space. `python app.py` takes the options of `clip-lab serve`."""

import gradio as gr

from clip_lab.cli import lab_from_command_line

lab = lab_from_command_line()
tabs: dict[str, gr.Blocks] = {}

# A tab of your own goes here. It joins the Gradio tabs and the class's page, and `clip-lab deploy`
# publishes it. examples/own_tab.py has one that uses the model.
#
# with gr.Blocks() as tabs["Reading"]:
#     gr.Markdown("Read the CLIP paper's section 7 before Thursday.")

if __name__ == "__main__":
    lab.serve(tabs=tabs).wait()
