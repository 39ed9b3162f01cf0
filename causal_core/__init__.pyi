from .data.dataset import Dataset as Dataset
from .data.dataset import retype as retype
from .effects.effect import effect as effect
from .errors import InputError as InputError
from .evaluate.report import compare as compare
from .examples.gallery import load_example as load_example
from .experiments.contrast import contrast as contrast
from .experiments.stability import stability as stability
from .experiments.suggestions import next_experiments as next_experiments
from .generate.building import fit_model as fit_model
from .generate.series import fit_series as fit_series
from .graphs.graph import Graph as Graph
from .graphs.knowledge import Knowledge as Knowledge
from .graphs.result import Result as Result
from .io.data import read_data as read_data
from .io.graphs import read_graph as read_graph
from .io.graphs import write_graph as write_graph
from .io.knowledge import read_knowledge as read_knowledge
from .methods.discover import discover as discover
from .preparation.pipeline import prepare as prepare
from .project.file import open_project as open_project
from .project.file import save_project as save_project
from .project.project import Project as Project
from .simulation.scenario import simulate as simulate

__version__: str
