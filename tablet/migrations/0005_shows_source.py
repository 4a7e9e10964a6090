from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tablet", "0004_judged_targets")]

    operations = [
        migrations.AddField(
            model_name="tablet",
            name="shows_source",
            field=models.BooleanField(
                default=False,
                help_text="Strangers may read its LaTeX source, with the authors' notes.",
            ),
        ),
    ]
