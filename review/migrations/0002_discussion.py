import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def fill_pins(apps: Apps, schema_editor: object) -> None:
    """Every earlier decision is provisional and has no passage, so its three pins are one."""
    pin = models.F("pin")
    apps.get_model("review", "Decision").objects.update(tablet_pin=pin, text_pin=pin)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_people"),
        ("review", "0001_initial"),
        ("tablet", "0002_people"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Preference",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "lean_first",
                    models.BooleanField(default=False, help_text="Read the Lean before the LaTeX."),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="tablet_pin",
            field=models.CharField(default="", help_text="With no pinned passage.", max_length=64),
        ),
        migrations.AddField(
            model_name="decision",
            name="text_pin",
            field=models.CharField(
                default="", help_text="That, from the text alone.", max_length=64
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="verdict",
            field=models.CharField(
                choices=[
                    ("approve", "Approve"),
                    ("object", "Object"),
                    ("ratify", "Ratify"),
                    ("send-back", "Send Back"),
                    ("withdraw", "Withdraw"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item", models.TextField()),
                (
                    "pin",
                    models.CharField(help_text="The item's `text_pin` at the time.", max_length=64),
                ),
                (
                    "thread",
                    models.CharField(
                        blank=True, help_text="What it answers: c7, or d12.", max_length=30
                    ),
                ),
                (
                    "is_reading",
                    models.BooleanField(default=False, help_text="Written from the Lean alone."),
                ),
                ("text", models.TextField()),
                (
                    "author_name",
                    models.CharField(help_text="As it was at the time.", max_length=150),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "tablet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tablet.tablet",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="PinnedPassage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("target", models.TextField()),
                ("source", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "tablet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tablet.tablet",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.RunPython(fill_pins, migrations.RunPython.noop),
    ]
