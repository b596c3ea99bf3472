"""Each job's part of a round: from what was delivered to conditions."""
