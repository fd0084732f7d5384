"""Starting a study from a blank design or from an example's."""

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from frontend.console.forms import StorableText, refusals_in
from frontend.console.pages import posted_data
from studies.editing import changes
from studies.permissions import signed_in

# By the example's name: a title and a description.
DESIGNS = {
    "blank": ("Blank", "A yes-or-no question on one image. Readers decide, see the advice, and decide again."),
    "xray": ("With a heat map", "As in the x-ray example: the advice comes with a saliency map."),
    "mri": (
        "Series and a simulated AI",
        "As in the MRI example: three DICOM series, and heat maps on half of the cases.",
    ),
    "ecg": (
        "Several diagnoses",
        "As in the ECG example: a decision after the advice, and one after its written reasons.",
    ),
    "endoscopy": ("Clips in three tasks", "As in the endoscopy example: the advice is the clip again, marked up."),
    "polyps": ("Separate sittings", "As in the polyps example: unaided and aided reads, with a washout between."),
    "prices": ("A number, from a crowd", "As in the prices example: three arms, a trust scale and a completion code."),
}


class NewStudyForm(forms.Form):
    title = StorableText(label="Title", help_text="Readers see it. You can change it later.", max_length=200)
    question = StorableText(
        label="What do readers decide?",
        help_text="Such as “Is there a fracture?” Leave it empty to keep the design’s own question for now.",
        required=False,
    )
    example = forms.ChoiceField(choices=[(name, name) for name in DESIGNS], initial="blank")
    with_cases = forms.BooleanField(
        label="Add the example’s synthetic cases too",
        help_text="To try things out before you have files.",
        required=False,
    )


@signed_in
def new_study_page(request: HttpRequest, user: User) -> HttpResponse:
    form = NewStudyForm(posted_data(request))
    if form.is_valid():
        with refusals_in(form):
            study = changes.create_study(user, **form.cleaned_data)
            return redirect("console:files", study.name)
    return render(request, "setup/new.html", {"form": form, "designs": DESIGNS})
