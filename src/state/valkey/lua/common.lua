---Takes the first of the keys or arguments that are left.
---@param list string[]
---@return string
local function take(list)
  return table.remove(list, 1)
end

---Returns the server's time in microseconds, so that the order of events does not depend on the replicas' clocks.
---@return string
local function now()
  local time = redis.call('TIME')
  return time[1] .. string.format('%06d', time[2])
end

---Lets the script write to a server that is full. Such a server refuses only a script's first write, and never a DEL.
---@param key string
local function exceed_memory_limit(key)
  redis.call('DEL', key .. ':absent')
end

