from django.db import models
from django.utils import timezone


class StoredFile(models.Model):
    """A file of `DatabaseStorage`. It is written once, so its chunks never change."""

    name = models.CharField(max_length=500, unique=True)
    size = models.PositiveBigIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)


class Chunk(models.Model):
    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="chunks", db_index=False)
    start = models.PositiveBigIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "start"], name="one_chunk")]
