"""A quiet answer is earned: no slip hides a bloom, and no harmless one cries wolf."""

import zipfile
from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from limnos import LimnosError, report
from limnos.bloom import forecast, train
from limnos.messages import Place
from limnos.reading import Upload
from tests.bloom import waters
from tests.report.looking import Seen

TODAY = date(2022, 2, 2)
QUIET = ("none", "watch", "due")
HEAD = "site,date,cyanobacteria"
WEEKS = ["Dam,2022-01-03,12", "Dam,2022-01-10,15", "Dam,2022-01-17,9", "Dam,2022-01-24,11"]
CALM = "Dam,2022-01-31,13"


def lab(*rows, more="", usual="", weeks=WEEKS):
    """Four quiet weeks and these rows. `more` are further headings, and `usual` their cells."""
    return "\n".join([HEAD + more, *(week + usual for week in weeks), *rows, ""])


def week(model, *texts, **options):
    files = [Upload(f"{'abc'[n]}.csv", text.encode()) for n, text in enumerate(texts)]
    return forecast(model, files, today=TODAY, **options)


def across(counts, last=""):
    """The same weeks, with the samples across. `last` heads one more column."""
    days = ",".join(row.split(",")[1] for row in (*WEEKS, CALM))
    return f"site{',Dam' * 5}\ndate,{days}{last}\ncyanobacteria,{counts}\nph{',7.1' * 5}\n"


DEPTH = {"more": ",depth", "usual": ",0.5"}
LAYER = {"more": ",layer", "usual": ",surface"}
ALERT = {"more": ",Alert level", "usual": ",Normal"}
INLET = [row.replace("Dam", "Inlet") for row in WEEKS]
SONDE = "site,date,phycocyanin\n" + "".join(f"Dam,2022-01-{day},0.4\n" for day in range(25, 32))

SLIPS = {
    "shorthand": ("left_out", "45k", lab("Dam,2022-01-31,45k")),
    "too narrow": ("left_out", "#####", lab("Dam,2022-01-31,#####")),
    "rejected": ("left_out", "45200", lab("Dam,2022-01-31,45200,R", more=",flag", usual=",")),
    "rejected, though low": ("left_out", "13", lab(f"{CALM},R", more=",flag", usual=",")),
    "beside a number": ("over_range", "TNTC", lab(CALM, "Dam,2022-01-31,TNTC")),
    "corrected": ("left_out", "45000 recount", lab(CALM), lab("Dam,2022-01-31,45000 recount")),
    "withdrawn": ("withdrawn", "pending", lab(CALM), lab("Dam,2022-01-31,pending")),
    "no such day": ("left_out", "45200", lab("Dam,2022-01-33,45200")),
    "no dates": ("left_out", "45200", lab(CALM), "site,cyanobacteria\nDam,45200\n"),
    "no site": ("left_out", "45200", lab(",2022-01-31,45200")),
    "a cell too many": ("left_out", "45", lab("Dam,2022-01-31,45,200")),
    "split": ("misread.split", "45,200", lab("Dam,2022-01-31,45,200", more=",remarks")),
    "split into a measurement": (
        "misread.split",
        "45,200",
        lab("Dam,2022-01-31,45,200", more=",turbidity,ph", usual=",3.5,7.1"),
    ),
    "split before whole numbers": (
        "misread.split",
        "45,200",
        lab("Dam,2022-01-31,45,200", more=",conductivity", usual=",305"),
    ),
    "split into a count that is far too low": (
        "misread.split",
        "45,200",
        lab(
            "Dam,2022-01-31,45,200",
            more=",total_algae",
            weeks=[f"{row},{3000 * n}" for n, row in enumerate(WEEKS, start=1)],
        ),
    ),
    "moved left by a lost cell": (
        "misread.slid",
        "9000",
        "site,date,total_algae,cyanobacteria,turbidity\n"
        + "".join(f"{row.rpartition(',')[0]},7000,12,14\n" for row in WEEKS)
        + "Dam,2022-01-31,9000,15\n",
    ),
    "split into noughts": (
        "misread.split",
        "45,000",
        lab("Dam,2022-01-31,45,000", more=",turbidity", usual=",3"),
    ),
    "split, and the rest moved along": (
        "misread.split",
        "45,200",
        lab("Dam,2022-01-31,45,200,7.2", more=",ph,turbidity", usual=",7.1,3"),
    ),
    "split across": ("misread.split", "45,200", across("12,15,9,11,45,200")),
    "point": ("misread.thousands", "45.200", lab("Dam,2022-01-31,45.200")),
    "title": ("misread.title", "45", "Algae x1000\n" + lab("Dam,2022-01-31,45", weeks=[])),
    "over a low limit": ("bound", ">50", lab("Dam,2022-01-31,>50")),
    "under a high limit": ("bound", "<45200", lab("Dam,2022-01-31,<45200")),
    "last year": ("out_of_order", "45200", lab("Dam,2021-01-31,45200")),
    "last year, newest first": (
        "out_of_order",
        "45200",
        lab(weeks=["Dam,2021-01-31,45200", *WEEKS[::-1]]),
    ),
    "last year, alone": ("misdated", "45200", lab(), lab("Dam,2021-01-31,45200", weeks=[])),
    "day and month swapped": ("future", "45200", lab(), lab("Dam,2022-03-01,45200", weeks=[])),
    "a form filled with zeros": ("unfilled", "0", lab("Dam,2022-01-31,0", "Dam,2022-02-07,0")),
    "a unit that was not read": (
        "unread_unit",
        "13",
        lab(),
        "site,date,parameter,value,one,other\nDam,2022-01-31,cyanobacteria,13,cells/mL,cells/L\n",
    ),
    "not yet come": ("future", "13", lab("Dam,2062-01-31,13")),
    "misspelt site": ("new_site", "45200", lab("Dma,2022-01-31,45200")),
    "site left off a file": ("new_site", "45200", lab(), "date,cyanobacteria\n2022-01-31,45200\n"),
    "a metre down": ("deeper", "45200", lab(f"{CALM},0.2", "Dam,2022-01-31,45200,1", **DEPTH)),
    "no surface sample": ("no_surface", "13", lab(f"{CALM},12", **DEPTH)),
    "a higher bottom": (
        "deeper",
        "45200",
        lab(f"{CALM},surface", "Dam,2022-01-31,45200,bottom", **LAYER),
    ),
    "the middle alone": ("no_surface", "13", lab(f"{CALM},middle", **LAYER)),
    "a sounded bottom alone": (
        "no_surface",
        "13",
        lab(f"{CALM},bottom,12", more=",layer,depth", usual=",,"),
    ),
    "finished water": (
        "left_out",
        "45200",
        lab(f"{CALM},Water", "Dam,2022-01-31,45200,Finished Water", more=",matrix", usual=",Water"),
    ),
    "contaminated": ("left_out", "13", lab(f"{CALM},KCF", more=",MeasureQualifierCode", usual=",")),
    "genus": ("part", "45200", lab(f"{CALM},45200", more=",microcystis", usual=",8")),
    "genera together": (
        "part",
        "700",
        lab(f"{CALM},700,600", more=",microcystis,anabaena", usual=",4,4"),
    ),
    "new heading": ("unknown_name", "45200", lab(), "site,date,BGA\nDam,2022-01-31,45200\n"),
    "strange heading": ("unknown_name", "45200", lab(), "site,date,Greens\nDam,2022-01-31,45200\n"),
    "strange unit": (
        "unknown_name",
        "4.5",
        lab(),
        "site,date,cyanobacteria (lakh/drop)\nDam,2022-01-31,4.5\n",
    ),
    "columns swapped": (
        "displaced",
        "45200",
        lab("Dam,2022-01-31,4,45200", more=",water_temperature", usual=",4"),
    ),
    "toxin": ("high_toxin", "4.5", lab(f"{CALM},4.5", more=",microcystin", usual=",0.1")),
    "last week's toxin": (
        "high_toxin",
        "45",
        lab(CALM),
        "site,date,microcystin\nDam,2022-01-24,45\n",
    ),
    "toxin over the range": (
        "toxin_unknown",
        ">0.5",
        lab(f"{CALM},>0.5", more=",microcystin", usual=",0.1"),
    ),
    "a recount in a remark": (
        "stray",
        "recount 45200",
        lab(f"{CALM},recount 45200", more=",remarks", usual=","),
    ),
    "a scum": ("remark", "green scum", lab(f"{CALM},green scum", more=",remarks", usual=",")),
    "a column of scums": ("scum", "yes", lab(f"{CALM},yes", more=",Scum", usual=",no")),
    "a scum that is present": (
        "scum",
        "present",
        lab(f"{CALM},present", more=",scum seen", usual=",absent"),
    ),
    "a scum that is coded": ("scum", "3", lab(f"{CALM},3", more=",scum score", usual=",1")),
    "a footnote": ("stray", "* in thousands", lab(f"{CALM}*", "* in thousands")),
    "other separators": ("stray", "Dam;2022-01-31;45200", lab("Dam;2022-01-31;45200")),
    "a column of recounts": (
        "unknown_name",
        "45200",
        lab(f"{CALM},45200", more=",recount", usual=","),
    ),
    "a resample at a misspelt site": ("new_site", "45200", lab(CALM, "Damm,2022-02-01,45200")),
    "an earlier week's date": ("misdated", "45200", lab(), lab("Dam,2022-01-17,45200", weeks=[])),
    "nearly a level": ("left_out", "950", lab(CALM, ",2022-02-02,950")),
    "called a blank": (
        "left_out",
        "45200",
        lab("Dam,2022-01-31,45200,field blank", more=",sample type", usual=",routine"),
    ),
    "an unreadable genus": (
        "part_unknown",
        "45k",
        lab(f"{CALM},45k", more=",microcystis", usual=",8"),
    ),
    "a toxin with no date": ("high_toxin", "45", lab(CALM), "site,microcystin\nDam,45\n"),
    "a toxin under a high limit": (
        "toxin_unknown",
        "<50",
        lab(f"{CALM},<50", more=",microcystin", usual=",0.1"),
    ),
    "a toxin, then a rejected one": (
        "high_toxin",
        "4.5",
        lab(CALM),
        "site,date,microcystin,flag\nDam,2022-01-31,4.5,\nDam,2022-02-01,0.1,R\n",
    ),
    "sonde": ("pigment", "9", lab(CALM), SONDE + "Dam,2022-02-01,3\nDam,2022-02-02,9\n"),
    "swapped with turbidity": (
        "displaced",
        "4520",
        lab("Dam,2022-01-31,5.2,4520", more=",turbidity", usual=",5.1"),
    ),
    "swapped with conductivity": (
        "displaced",
        "4520",
        lab("Dam,2022-01-31,290,4520", more=",conductivity", usual=",305"),
    ),
    "swapped with the turbidity before it": (
        "displaced",
        "4520",
        "site,date,turbidity,cyanobacteria\n"
        + "".join(f"{row.rpartition(',')[0]},5.1,5\n" for row in WEEKS)
        + "Dam,2022-01-31,4520,5.2\n",
    ),
    "swapped with a conductivity further on": (
        "displaced",
        "4520",
        lab("Dam,2022-01-31,290,7,4520", more=",ph,conductivity", usual=",7,305"),
    ),
    "split, and a number pushed among the initials": (
        "misread.split",
        "45,200",
        lab("Dam,2022-01-31,45,200,305", more=",conductivity,analyst", usual=",305,JK"),
    ),
    "swapped with a blank, by a standard method": (
        "blank",
        "45200",
        lab(f"{CALM},", "Field blank,2022-01-31,45200,Standard Methods", more=",method", usual=","),
    ),
    "a bare limit that may be thousands": (
        "left_out",
        "<50",
        lab("Dam,2022-01-31,0.013 x10^3 cells/mL", "Dam,2022-01-31,<50", weeks=[]),
    ),
    "under another site, twice a week": (
        "other_site",
        "45200",
        lab(
            *INLET,
            *(f"{site},2022-01-28,12" for site in ("Dam", "Inlet")),
            "Inlet,2022-01-31,14",
            "Inlet,2022-01-31,45200",
        ),
    ),
    "swapped with a blank": (
        "blank",
        "45200",
        lab(f"{CALM},routine", "Dam,2022-01-31,45200,FB", more=",sample type", usual=",routine"),
    ),
    "swapped with a blank of no site": ("blank", "45200", lab(CALM, "Trip blank,2022-01-31,45200")),
    "a toxin swapped with a blank": (
        "blank",
        "45",
        lab(CALM),
        "site,date,microcystin,sample type\nDam,2022-01-31,0,routine\nDam,2022-01-31,45,blank\n",
    ),
    "chlorophyll that day": (
        "pigment_beside",
        "450",
        lab(f"{CALM},450", more=",chlorophyll_a", usual=",5"),
    ),
    "a sonde that day": ("pigment_beside", "9", lab(CALM), SONDE.replace("31,0.4", "31,9")),
    "the file's own alert": ("declared", "Warning", lab(f"{CALM},Warning", **ALERT)),
    "the same in Korean": (
        "declared",
        "관심단계",
        lab(f"{CALM},관심단계", more=",발령", usual=",-"),
    ),
    "under another site": (
        "other_site",
        "45200",
        lab(*INLET, "Inlet,2022-01-31,14", "Inlet,2022-01-31,45200"),
    ),
    "bare numbers that may be thousands": (
        "left_out",
        "11",
        lab("Dam,2022-01-31,0.013 x10^3 cells/mL"),
    ),
    "would have raised the alert": (
        "left_out",
        "45k",
        lab("Dam,2022-01-17,4000", "Dam,2022-01-24,45k", CALM, weeks=WEEKS[:2]),
    ),
}

HARMLESS = {
    "nothing": [lab(CALM)],
    "an old typo": [lab(CALM).replace(",12", ",1o")],
    "last week's typo": [lab(CALM).replace(",11", ",1l")],
    "an old high count with no date": [lab(CALM).replace("2022-01-10,15", "2022-01-41,45200")],
    "an old high count with no site": [lab(CALM).replace("Dam,2022-01-10,15", ",2022-01-10,45200")],
    "a broken thermometer": [lab(f"{CALM},err", more=",water_temperature", usual=",4")],
    "a failed logger": [lab(f"{CALM},65535", more=",water_temperature", usual=",4")],
    "a field blank": [
        lab(
            f"{CALM},routine", "Dam,2022-01-31,0,field blank", more=",sample type", usual=",routine"
        )
    ],
    "a spiked sample": [
        lab(
            f"{CALM},routine",
            "Dam,2022-01-31,5000,matrix spike",
            more=",sample type",
            usual=",routine",
        )
    ],
    "replicates": [lab(CALM, "Dam,2022-01-31,15")],
    "a deep sample": [lab(f"{CALM},0.5", "Dam,2022-01-31,300,12", **DEPTH)],
    "a positive control": [
        lab(
            f"{CALM},0.1,",
            "Dam,2022-01-31,45200,9,Sample-Positive Control",
            more=",microcystin,type",
            usual=",0.1,",
        )
    ],
    "a row of limits": [lab(CALM, "Alert level,,1000")],
    "a calm bottom": [lab(f"{CALM},surface", "Dam,2022-01-31,300,bottom", **LAYER)],
    "a bottom alone, last month": [lab("Dam,2022-01-12,9,bottom", f"{CALM},surface", **LAYER)],
    "a rejected replicate": [lab(f"{CALM},", "Dam,2022-01-31,90,R", more=",flag", usual=",")],
    "zeros to come, after a count": [lab(CALM, "Dam,2022-02-07,0", "Dam,2022-02-14,0")],
    "a replay of a clear winter": [
        lab(
            "Dam,2022-01-31,0,7.1",
            "Dam,2022-02-07,0,7.2",
            "Dam,2022-02-14,0,7",
            more=",ph",
            usual=",7",
        )
    ],
    "a non-detect": [lab("Dam,2022-01-31,<100")],
    "decimals": [lab("Dam,2022-01-31,13.125").replace(",15", ",15.5")],
    "overlapping exports": [lab(), lab(CALM)],
    "newest first": [lab(weeks=[CALM, *WEEKS[::-1]])],
    "diatoms": [lab(f"{CALM},45200", more=",diatoms (cells/mL)", usual=",30000")],
    "a neighbour that reaches 100": [lab(f"{CALM},100", more=",oxygen_saturation", usual=",98.5")],
    "a column of limits": [lab(f"{CALM},1000", more=",cyanobacteria threshold", usual=",1000")],
    "everyday remarks": [lab(f"{CALM},no scum; job 26-4520 at 10:30", more=",remarks", usual=",")],
    "no scum, in words": [lab(f"{CALM},no", more=",Scum", usual=",no")],
    "no scum, in a code": [lab(f"{CALM},1", more=",scum score", usual=",1")],
    "a scum that has gone": [lab(f"{CALM},no", more=",Scum", usual=",yes")],
    "a letterhead": ["Report 45211 of 2022-02-01\n" + lab(CALM)],
    "an old result entered late": [lab(CALM, "Dam,2021-12-13,1500")],
    "a result that follows its pending": [lab("Dam,2022-01-31,pending"), lab(CALM, weeks=[])],
    "a toxin that has cleared": [
        lab(CALM),
        "site,date,microcystin\nDam,2022-01-24,45\nDam,2022-01-31,0.1\n",
    ],
    "a low toxin": [lab(f"{CALM},0.3", more=",microcystin", usual=",0.1")],
    "a toxin long past": [lab(CALM), "site,date,microcystin\nDam,2021-12-20,45\n"],
    "a calm sonde": [lab(CALM), SONDE + "Dam,2022-02-01,0.1\nDam,2022-02-02,1.3\n"],
    "fresher water": [lab(f"{CALM},200,7.2", more=",conductivity,ph", usual=",305,7.1")],
    "fresher water, then initials": [
        lab(f"{CALM},200,JK", more=",conductivity,analyst", usual=",305,JK")
    ],
    "fresher water, with semicolons": [
        lab(f"{CALM},200", more=",conductivity", usual=",305").replace(",", ";")
    ],
    "fresher water, with tabs": [
        lab(f"{CALM},200", more=",conductivity", usual=",305").replace(",", "\t")
    ],
    "a monsoon": [lab(f"{CALM},7,1700", more=",ph,inflow", usual=",7,14")],
    "coliforms after rain": [lab(f"{CALM},7,2400", more=",ph,total coliforms", usual=",7,12")],
    "a second look at another site's scum": [
        lab(*INLET, CALM, "Inlet,2022-01-31,14", "Inlet,2022-02-02,900", "Inlet,2022-02-02,45200")
    ],
    "a steady neighbour": [lab(f"{CALM},280", more=",conductivity", usual=",305")],
    "a slipped thermometer": [lab(f"{CALM},255,7.1", more=",water_temperature,ph", usual=",25,7")],
    "hundreds across": [across("12,15,9,11,130")],
    "a mean across": [across("120,150,190,110,13,117", last=",mean")],
    "a storm": [lab(f"{CALM},120", more=",turbidity", usual=",9.5")],
    "a flood": [lab(f"{CALM},4520", more=",turbidity", usual=",3.1")],
    "a slightly dirty blank": [lab(CALM, "Field blank,2022-01-31,600")],
    "a spiked blank": [lab(CALM, "Lab blank spike,2022-01-31,5000")],
    "more chlorophyll, but little": [lab(f"{CALM},30", more=",chlorophyll_a", usual=",2")],
    "chlorophyll that stays high": [lab(f"{CALM},150", more=",chlorophyll_a", usual=",90")],
    "chlorophyll as high as last spring": [
        lab(f"{CALM},150", more=",chlorophyll_a", usual=",5"),
        "site,date,chlorophyll_a\nDam,2021-04-12,200\n",
    ],
    "no alert": [lab(f"{CALM},Normal", **ALERT)],
    "an alert column left blank this week": [
        lab(f"{CALM},", more=",alert", usual=",").replace(",12,", ",12,Caution")
    ],
    "last year's export, with its alerts": [
        lab(CALM),
        HEAD + ",경보단계\nDam,2021-08-09,13,관심\n",
    ],
    "an alert that is lifted": [lab(f"{CALM},Caution lifted", **ALERT)],
    "an alert long past": [lab(f"{CALM},Normal", more=",alert", usual=",Warning")],
    "a warning of something else": [lab(f"{CALM},Warning", more=",battery", usual=",ok")],
    "bare numbers that are low in any unit": [lab("Dam,2022-01-31,13000 cells/L")],
    "a genus within its total": [lab(f"{CALM},8", more=",microcystis", usual=",8")],
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_a_check_with_its_text_as_written(lake_model, slip):
    code, text, *files = SLIPS[slip]
    result = week(lake_model, *files)
    advice = result.advice["Dam"]
    assert advice.code == "check"
    assert (f"doubt.{code}", text) in [(d.code, d.values["text"]) for d in advice.doubts]
    assert result.sites.filter(site="Dam")["warn"].item()


@pytest.mark.parametrize("case", HARMLESS)
def test_what_could_change_nothing_does_not_cry_wolf(lake_model, case):
    result = week(lake_model, *HARMLESS[case])
    assert (result.advice["Dam"].code, result.doubts) == ("none", [])


@pytest.mark.parametrize(
    "files",
    [
        [lab(CALM), "site,date,depth,cyanobacteria\nDam,2022-01-31,0.5,45200\n"],
        [lab("Dam,2022-01-31,45200,0.5", f"{CALM},10-15 m", **DEPTH)],
        [lab(f"{CALM},45200", more=",Blue-green algae", usual=",12")],
        [lab("Dam,2022-01-31,45200,13", more=",Blue-green algae", usual=",12")],
        ["Counts in thousands of cells per mL\n" + lab("Dam,2022-01-31,45.2", weeks=[])],
    ],
)
def test_where_it_is_unclear_which_is_meant_the_higher_counts(lake_model, files):
    assert week(lake_model, *files).sites.select("value", "advice").row(0) == (45_200, "act")


@pytest.mark.parametrize("cell", ["", "NA", "pending", "-9999"])
def test_a_row_with_no_count_is_awaited(lake_model, cell):
    assert week(lake_model, lab(f"Dam,2022-01-31,{cell}")).advice["Dam"].code == "awaited"


def test_a_result_with_no_site_is_that_of_the_site_which_lacks_one(lake_model):
    inlet = [row.replace("Dam", "Inlet") for row in (*WEEKS, CALM)]
    result = week(lake_model, lab(*inlet, ",2022-01-31,45200"))
    assert dict(result.sites.select("site", "advice").rows()) == {"Dam": "check", "Inlet": "none"}


@pytest.mark.parametrize(
    ("rows", "advice"),
    [
        (["Inlet,2022-01-31,41000"], "due"),  # replicates
        (["Inlet,2022-01-31,14", "Dam,2022-01-31,pending"], "awaited"),
        (["Inlet,2022-01-31,14", "Inlet,2022-01-24,20"], "due"),  # always sampled twice
        (["Inlet,2022-01-31,14", CALM], "none"),
    ],
)
def test_a_second_result_is_not_always_another_sites(lake_model, rows, advice):
    result = week(lake_model, lab(*INLET, *rows, "Inlet,2022-01-31,45200"))
    assert result.advice["Dam"].code == advice


def test_an_authority_may_lift_its_alert_a_sample_late(lake_model):
    counts = {10: 2000, 17: 2000, 24: 11, 31: 13}
    rows = [f"Dam,2022-01-{day},{count},Caution" for day, count in counts.items()]
    assert week(lake_model, lab(*rows, weeks=[], **ALERT)).doubts == []


def test_a_toxins_total_is_not_crowded_out_by_its_congeners(lake_model):
    names = [f"Microcystin-{name}" for name in ("LR", "RR", "YR", "LA", "LF", "LY")]
    result = week(
        lake_model, lab(f"{CALM}{',1.5' * 6}", more=f",{','.join(names)}", usual=",0" * 6)
    )
    assert result.advice["Dam"].doubts[0].values["indicator"] == "microcystin"


def test_the_highest_of_a_days_toxin_results_is_listed_first(lake_model):
    rows = [f"{CALM},{value}" for value in (1.2, 1.3, 1.4, 1.5, 1.6, 7.5)]
    result = week(lake_model, lab(*rows, more=",microcystin", usual=",0"))
    toxins = [each for each in result.advice["Dam"].doubts if each.code == "doubt.high_toxin"]
    assert [each.values["text"] for each in toxins[:2]] == ["7.5", "1.6"]


def test_a_toxin_where_no_cells_are_counted_is_that_sites_own(lake_model):
    result = week(lake_model, lab(CALM), "site,date,microcystin\nPond,2022-01-31,45\n")
    assert {site: each.code for site, each in result.advice.items()} == {
        "Dam": "none",
        "Pond": "check",
    }


def test_a_site_whose_only_result_is_unreadable_is_not_left_out(lake_model):
    result = week(lake_model, lab(CALM, "Inlet,2022-01-31,45k", "Bay,2022-01-31,45k"))
    codes = {site: advice.code for site, advice in result.advice.items()}
    assert codes == {"Dam": "none", "Inlet": "check", "Bay": "check"}


@pytest.mark.parametrize(("rows", "code"), [([], "check"), ([CALM], "none")])
def test_a_file_that_cannot_be_read_matters_when_a_result_is_due(lake_model, tmp_path, rows, code):
    (tmp_path / "lab.csv").write_text(lab(*rows))
    (tmp_path / "certificate.pdf").write_bytes(b"%PDF-1.4")
    assert forecast(lake_model, tmp_path, today=TODAY).advice["Dam"].code == code


def test_a_file_with_no_heading_that_names_the_site_and_the_week_is_a_check(lake_model, tmp_path):
    (tmp_path / "lab.csv").write_text(lab(CALM))
    (tmp_path / "more.csv").write_text("Dam,2022-02-01,45200\n")
    (doubt,) = forecast(lake_model, tmp_path, today=TODAY).advice["Dam"].doubts
    assert (doubt.place.file, doubt.values["text"]) == ("more.csv", "Dam,2022-02-01,45200")


def test_a_broken_link_is_a_check(lake_model, tmp_path):
    (tmp_path / "lab.csv").write_text(lab(CALM))
    (tmp_path / "share").symlink_to(tmp_path / "unmounted")
    (doubt,) = forecast(lake_model, tmp_path, today=TODAY).advice["Dam"].doubts
    assert (doubt.code, doubt.place.file) == ("doubt.closed", "share")


def test_a_doubt_heads_the_terminal_the_table_and_the_bulletin(
    lake_model, tmp_path, limnos_command
):
    (tmp_path / "lab.csv").write_text(lab("Dam,2022-01-31,45k"))
    lake_model.save(tmp_path / "lake.limnos")
    out, where = tmp_path / "out.csv", 'lab.csv, row 6, "cyanobacteria": "45k"'
    run = limnos_command(
        "bloom",
        "forecast",
        tmp_path / "lake.limnos",
        tmp_path / "lab.csv",
        "--today",
        TODAY,
        "--out",
        out,
    )
    assert run.out.splitlines()[1].startswith(f"Check Dam. {where}")
    assert pl.read_csv(out)["advice_reason"][0].startswith(where)
    result = forecast(lake_model, tmp_path / "lab.csv", today=TODAY)
    assert result.advice["Dam"].doubts[0].place == Place("lab.csv", 6, "cyanobacteria")
    assert any(where in text for text in Seen(report.html(result)).texts[:6])


@pytest.mark.parametrize("older", [[], [20], [1050]])
def test_an_older_row_does_not_erase_what_the_model_remembers(older):
    counts = [*waters.lake(["Dam"], 154)[0]["cyanobacteria"][:-2], 3000, 4000]
    model = train(waters.counts(counts), horizons=[7])
    rows = waters.counts([0] * len(older) + [600], [*older, 154 * 7])
    assert forecast(model, rows, today=waters.days(154 * 7)[0]).sites["alert"].item() == "Caution"


@pytest.fixture(scope="module")
def model_file(lake_model, tmp_path_factory):
    lake_model.save(path := tmp_path_factory.mktemp("doubts") / "lake.limnos")
    return path


def typo(text):
    """The text with one character dropped, doubled, changed or put in."""
    keys = st.sampled_from(list("0123456789.,-/ xO<>;\t'"))
    return st.builds(
        lambda at, cut, key: text[:at] + key + text[at + cut :],
        st.integers(0, len(text) - 1),
        st.integers(0, 1),
        st.just("") | keys,
    )


# Whichever digit is lost or changed, the count stays above the first threshold.
BLOOM = ("Dam", "2022-01-31", "452000")
DAMAGED = st.one_of(
    st.tuples(typo(BLOOM[0]) | st.just(""), st.just(BLOOM[1]), st.just(BLOOM[2])),
    st.tuples(st.just(BLOOM[0]), typo(BLOOM[1]) | st.dates().map(str), st.just(BLOOM[2])),
    st.tuples(
        st.just(BLOOM[0]),
        st.just(BLOOM[1]),
        st.builds(
            "{}{}{}".format,
            st.sampled_from(["", "<", ">", "~", "ca. ", "-", "="]),
            st.sampled_from(
                ["452000", "452,000", "452.000", "452 000", "452k", "4.52E5", "452OOO"]
            ),
            st.sampled_from(["", "*", "?", " cells", " (est)", ",", "+"]),
        ),
    ),
    st.permutations(BLOOM),
)


@settings(max_examples=60)
@given(row=DAMAGED, newest_first=st.booleans())
def test_no_damage_to_the_newest_high_result_gives_a_quiet_answer(model_file, row, newest_first):
    rows = [*WEEKS, ",".join(row)]
    try:
        result = week(model_file, lab(weeks=rows[::-1] if newest_first else rows))
    except LimnosError:
        return  # A refusal is no all-clear.
    assert result.advice["Dam"].code not in QUIET


@pytest.mark.parametrize(("inside", "advice"), [("report.pdf", "check"), ("notes.md", "due")])
def test_a_zip_is_doubted_only_for_what_it_holds(lake_model, tmp_path, inside, advice):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("lab.csv", lab())
        archive.writestr(inside, "")
    assert set(forecast(lake_model, tmp_path, today=TODAY).table["advice"]) == {advice}


def test_low_in_a_file_is_the_foot_of_its_scale_and_no_alert():
    model = train(waters.counts([12, 15, 9, 11] * 3), scheme="who-2003")
    for word, code in (("Low", "none"), ("Moderate", "check")):
        text = lab(f"{CALM},{word}", more=",Bloom risk level", usual=",Low")
        assert week(model, text).advice["Dam"].code == code


def test_a_model_of_counts_alone_still_doubts_a_leap_in_pigment():
    model = train(waters.counts([12, 15, 9, 11] * 3))
    for chlorophyll, code in ((450, "check"), (30, "none")):
        text = lab(f"{CALM},{chlorophyll}", more=",chlorophyll_a", usual=",5")
        assert week(model, text).advice["Dam"].code == code
