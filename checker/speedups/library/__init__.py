"""The known library, which `thin-export` stands on."""
