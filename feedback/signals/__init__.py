"""Each way in which a verdict on a finding reaches us. All end in `record`."""
