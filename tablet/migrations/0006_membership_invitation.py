from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tablet", "0005_shows_source"),
    ]

    operations = [
        migrations.AddField(
            model_name="membership",
            name="invitation",
            field=models.CharField(blank=True, help_text="The last one's digest.", max_length=64),
        ),
    ]
