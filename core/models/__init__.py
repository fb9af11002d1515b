"""The models. To add one, write its file and list it here."""

from core.models.base import Model
from core.models.blm import BayesianLexicon
from core.models.cbl import ChunkBased
from core.models.chunker import Chunker
from core.models.clustering import Clustering
from core.models.dpseg import Dpseg
from core.models.forgetting import Forgetting
from core.models.hebbian import Hebbian
from core.models.parser import Parser
from core.models.puddle import Puddle
from core.models.rr import RetentionRecognition
from core.models.srn import SimpleRecurrent
from core.models.tracx import Tracx
from core.models.transitions import Transitions
from core.models.udop import Udop
from core.models.wordseg import Dibs, WordsegTp

FAMILIES: tuple[type[Model], ...] = (
    RetentionRecognition,
    Chunker,
    Transitions,
    Clustering,
    Parser,
    Tracx,
    SimpleRecurrent,
    Hebbian,
    BayesianLexicon,
    Forgetting,
    WordsegTp,
    Dibs,
    Puddle,
    Dpseg,
    ChunkBased,
    Udop,
)
MODELS = {family.model_fields["name"].default: family for family in FAMILIES}
