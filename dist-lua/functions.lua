#!lua name=breakwater_97d170e1550e
-- Generated from lua-src/. Call these with FCALL and the keys and arguments of EVALSHA.
