import pytest

from limnos.indicators import taxon_of, toxin_of


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("cf. Microcystis sp.", "microcystis"),
        ("M. aeruginosa", "microcystis"),
        ("Dolichospermum circinale", "anabaena"),
        ("Pseudanabaena limnetica", "cyanobacteria"),
        ("Planktothrixsp.", "oscillatoria"),
        ("Apanizomenon gracile", "aphanizomenon"),
        ("Unidentified blue-green filament", "cyanobacteria"),
        ("Cyanophyceae", "cyanobacteria"),
        ("Non-cyanobacteria", "other"),
        ("Green algae", "other"),
        ("Gloeocystis", "other"),
        ("Bacillariophyta", "other"),
        ("Microcystin", ""),
        ("Cyanide", ""),
        ("Unknown coccoid", ""),
    ],
)
def test_where_a_taxon_belongs(name, group):
    assert taxon_of(name, misspelt=True).group == group


@pytest.mark.parametrize(
    ("name", "toxin"),
    [
        ("MC- RR", "microcystin"),
        ("MCLR (ug/L)", "microcystin"),
        ("[D-Asp3] Microcystin-LR", "microcystin"),
        ("D-Asp3-Dhb7-RR", "microcystin"),
        ("MC-HtyR", "microcystin"),
        ("dMC-HtyR", "microcystin"),
        ("MC-HilR", "microcystin"),
        ("Microcystin-LAba", "microcystin"),
        ("MC-RY", "microcystin"),
        ("Microcystin ng/mL", ""),
        ("Neosaxitoxin", "saxitoxin"),
        ("Homoanatoxin-a", "anatoxin_a"),
        ("Total microcystins", ""),
        ("Anabaenopeptin B", ""),
    ],
)
def test_the_toxin_of_a_congener(name, toxin):
    assert toxin_of(name) == toxin
