from causal_core.ui.components import page_header, shown_errors
from causal_core.ui.experiments.live import follow_experiment, start_controls
from causal_core.ui.experiments.setup import choose_sweep
from causal_core.ui.visitors import current_workspace

workspace = current_workspace()
page_header("When does it break?", "Change one thing about the simulated data, and watch each method's errors.")
with shown_errors():
    start_controls(workspace, choose_sweep())
follow_experiment(workspace)
