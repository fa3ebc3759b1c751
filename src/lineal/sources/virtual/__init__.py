"""Virtual datasets as origins."""
