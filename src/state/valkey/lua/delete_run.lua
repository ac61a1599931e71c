local id, token = unpack(ARGV)
if token == '' or state_of(id) == token then
  delete(id)
end
