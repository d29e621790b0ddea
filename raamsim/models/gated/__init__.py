"""The gated network (Cho and others, 2014): the dual-ported RAAM's idea, 23 years on."""
